"""Define the tables of the server's database.

These are released formats, so their names cannot change. A new database is created in format 1 and then migrated, so
that there is only one way to reach the current format.
"""

FORMAT_VERSION = 2

# - `facts` holds single settings and states by name, as JSON.
# - `teams.on_roster` is the team's name on the roster.
# - `uploads.team` is the team that the sender was in, and `uploads.barred` is set if the staff retired the version.
# - `jobs.asked` is when the job was requested, and `jobs.clerk` is the number of the job worker that has claimed it.
FORMAT_1 = (
    "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE teams (id INTEGER PRIMARY KEY, name TEXT NOT NULL, alias TEXT NOT NULL, on_roster TEXT NOT NULL,
                           extended_to TEXT, extension_reason TEXT NOT NULL DEFAULT '')""",
    """CREATE TABLE accounts (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, student_id TEXT NOT NULL,
                              team INTEGER, signed_in REAL)""",
    "CREATE TABLE tokens (hash TEXT PRIMARY KEY, account INTEGER NOT NULL, kind TEXT NOT NULL, expires REAL NOT NULL)",
    """CREATE TABLE uploads (number INTEGER PRIMARY KEY, version TEXT NOT NULL UNIQUE, team INTEGER NOT NULL,
                             account INTEGER NOT NULL, file_name TEXT NOT NULL, label TEXT NOT NULL,
                             arrived REAL NOT NULL, size INTEGER NOT NULL, state TEXT NOT NULL, fault TEXT,
                             reason TEXT, blame TEXT, barred INTEGER NOT NULL DEFAULT 0)""",
    "CREATE INDEX uploads_by_team ON uploads (team)",
    "CREATE TABLE files (version TEXT PRIMARY KEY, sha256 TEXT NOT NULL, data BLOB NOT NULL)",
    "CREATE TABLE checks (version TEXT PRIMARY KEY, result BLOB NOT NULL)",
    """CREATE TABLE jobs (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, team INTEGER NOT NULL, version TEXT NOT NULL,
                          opponent TEXT NOT NULL, asked REAL NOT NULL, done INTEGER NOT NULL DEFAULT 0,
                          attempts INTEGER NOT NULL DEFAULT 0, failure TEXT, clerk INTEGER,
                          not_before REAL NOT NULL DEFAULT 0, result BLOB)""",
    "CREATE INDEX jobs_by_team ON jobs (team, kind)",
    "CREATE INDEX jobs_to_do ON jobs (team) WHERE NOT done",
)

# - `holdings` says which uploads each team has. Of those that passed, the one with the highest `priority` plays.
# - `uploads.authors` lists the accounts that were in the team, as JSON.
# - `used_forms` holds a hash of each form that a browser has sent, so that it is not acted on twice.
ADDED_IN_FORMAT_2 = (
    "ALTER TABLE accounts ADD COLUMN roster_status TEXT NOT NULL DEFAULT 'guest'",
    "ALTER TABLE accounts ADD COLUMN lost_a_bot INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE uploads ADD COLUMN authors TEXT NOT NULL DEFAULT '[]'",
    "ALTER TABLE jobs ADD COLUMN started REAL NOT NULL DEFAULT 0",
    """CREATE TABLE holdings (team INTEGER NOT NULL, version TEXT NOT NULL, priority INTEGER NOT NULL,
                              PRIMARY KEY (team, version)) WITHOUT ROWID""",
    "CREATE TABLE extensions (account INTEGER PRIMARY KEY, until TEXT NOT NULL, reason TEXT NOT NULL)",
    "CREATE TABLE staff_log (id INTEGER PRIMARY KEY, time REAL NOT NULL, actor TEXT NOT NULL, text TEXT NOT NULL)",
    "CREATE TABLE used_forms (hash TEXT PRIMARY KEY, time REAL NOT NULL) WITHOUT ROWID",
    "CREATE INDEX used_forms_by_time ON used_forms (time)",
    "CREATE INDEX holdings_by_version ON holdings (version)",
    "CREATE INDEX holdings_by_priority ON holdings (priority)",
    "CREATE INDEX uploads_by_sender ON uploads (account)",
    "CREATE INDEX jobs_by_turn ON jobs (team, kind, started)",
    "CREATE INDEX jobs_by_version ON jobs (version, kind)",
)
