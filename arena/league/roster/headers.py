"""Recognise a roster's column titles in English, French, German, Spanish, Italian, Portuguese and Dutch."""

from collections.abc import Sequence

from arena.common.text import letters_and_digits
from arena.league.platforms import blackboard, canvas, github, gradescope

Columns = dict[str, list[int]]
"""This maps each field, such as "id", to the positions of its columns, with the best first."""

# The titles are spelled as `letters_and_digits` returns them, and the best comes first.
TEAM_TITLES = ("team", "teamname", "teams", "equipe", "equipo", "equipa", "squadra")
_GROUP_TITLES = ("group", "groupname", "groupe", "gruppe", "grupo", "gruppo", "groep")
_HEADERS = {
    "id": """studentid studentnumber studentno idnumber sisuserid numeroetudiant numerodetudiant netudiant noetudiant
        numerodidentification matricule matrikelnummer id userid orgdefinedid sid matrikelnr idnummer numerodeid
        codeetudiant matricula matricola studentnummer numerodeidentificacao codiceidentificativo rosteridentifier""",
    "name": """name fullname student studentname nomcomplet etudiant eleve vollstandigername nombrecompleto
        nomecompleto volledigenaam naam estudiante alumno nometprenom nomprenom prenomnom prenometnom""",
    "first": "firstname givenname forename first prenom vorname nombre nome voornaam",
    "last": """lastname surname familyname last nomdefamille nom nachname familienname apellidos apellido cognome
        sobrenome apelido achternaam""",
    "team": " ".join(TEAM_TITLES + _GROUP_TITLES),
    "bot": "bot botname submission file filename studentrepositoryname",
    "login": """identifier identifiant username login sisloginid email emailaddress adressedecourriel courriel
        identificador identificativo githubusername githublogin github loginid netid canvasuserid submissionid
        nomdutilisateur benutzername anmeldename nombredeusuario gebruikersnaam emailadresse adressemail adresseemail
        mail correo correoelectronico direcciondecorreo""",
    "submitted": """submitted submissiontime submissiontimestamp lastmodifiedsubmission
        dernieremodificationtravailremis zuletztgeandertabgabe ultimamodificacionentrega ultimamodificaconsegna
        ultimamodificacaoenvio""",
    "due": "extension extensionduedate extensiondate extendeduntil prolongation duedate falligkeitsdatum",
    "status": "status submissionstatus statut estado stato",
}
_CANVAS_ONLY = {"sisuserid", "sisloginid"}


def find_known_columns(cells: Sequence[str]) -> Columns:
    titles = [letters_and_digits(cell) for cell in cells]
    columns = {}
    for field, known_titles in _HEADERS.items():
        positions = [titles.index(title) for title in known_titles.split() if title in titles]
        if positions:
            columns[field] = positions
    return columns


def find_platform_id_columns(cells: Sequence[str]) -> dict[str, int]:
    """Return, by platform, the column that certainly holds the ids which the platform puts in its file names."""
    titles = [letters_and_digits(cell) for cell in cells]
    platform_by_title = {
        "canvasuserid": canvas.NAME,
        "sid": gradescope.NAME,
        "username": blackboard.NAME,
        "githubusername": github.NAME,
    }
    if _CANVAS_ONLY.intersection(titles):
        platform_by_title["id"] = canvas.NAME
    return {platform: titles.index(title) for title, platform in platform_by_title.items() if title in titles}
