"""The headers that arena knows, in English, French, German, Spanish, Italian, Portuguese and Dutch."""

from collections.abc import Sequence

from arena.common.text import squash
from arena.league.platforms import blackboard, canvas, github, gradescope

Columns = dict[str, list[int]]
"""For each field its columns, best first."""

# As `squash` spells them, best first.
_HEADERS = {
    "id": """studentid studentnumber studentno idnumber sisuserid numeroetudiant numerodetudiant netudiant noetudiant
        numerodidentification matricule matrikelnummer id userid orgdefinedid sid matrikelnr idnummer numerodeid
        codeetudiant matricula matricola studentnummer numerodeidentificacao codiceidentificativo rosteridentifier""",
    "name": """name fullname student studentname nomcomplet etudiant eleve vollstandigername nombrecompleto
        nomecompleto volledigenaam naam estudiante alumno nometprenom nomprenom prenomnom prenometnom""",
    "first": "firstname givenname forename first prenom vorname nombre nome voornaam",
    "last": """lastname surname familyname last nomdefamille nom nachname familienname apellidos apellido cognome
        sobrenome apelido achternaam""",
    "team": "team teamname group groupname equipe groupe gruppe grupo equipo gruppo groep",
    "bot": "bot botname submission file filename studentrepositoryname",
    "login": """identifier identifiant username login sisloginid email emailaddress adressedecourriel courriel
        identificador identificativo githubusername githublogin github loginid netid canvasuserid submissionid
        nomdutilisateur benutzername anmeldename nombredeusuario gebruikersnaam emailadresse adressemail adresseemail
        mail correo correoelectronico direcciondecorreo""",
    "submitted": """submitted submissiontime submissiontimestamp lastmodifiedsubmission
        dernieremodificationtravailremis zuletztgeandertabgabe ultimamodificacionentrega""",
}
_CANVAS_ONLY = {"sisuserid", "sisloginid"}


def known_columns(cells: Sequence[str]) -> Columns:
    titles = [squash(cell) for cell in cells]
    return {
        field: columns
        for field, spellings in _HEADERS.items()
        if (columns := [titles.index(title) for title in spellings.split() if title in titles])
    }


def platforms_columns(cells: Sequence[str]) -> dict[str, int]:
    """By platform, the column that surely holds the ids which its files bear."""
    titles = [squash(cell) for cell in cells]
    meanings = {
        "canvasuserid": canvas.NAME,
        "sid": gradescope.NAME,
        "username": blackboard.NAME,
        "githubusername": github.NAME,
    }
    if _CANVAS_ONLY.intersection(titles):
        meanings["id"] = canvas.NAME
    return {platform: titles.index(title) for title, platform in meanings.items() if title in titles}
