CREATE TABLE mirror (
    cursor TEXT NOT NULL,
    reading INTEGER NOT NULL,
    is_whole BOOLEAN NOT NULL
);
INSERT INTO mirror VALUES ('', 1, FALSE);
CREATE TABLE players (
    id {id} PRIMARY KEY,
    name TEXT NOT NULL,
    guest BOOLEAN NOT NULL,
    bot BOOLEAN NOT NULL,
    state TEXT NOT NULL,
    reading INTEGER NOT NULL
) {keyed};
CREATE TABLE games (
    id {id} PRIMARY KEY,
    rules TEXT NOT NULL,
    finished_at {time} NOT NULL,
    month TEXT NOT NULL,
    practice BOOLEAN NOT NULL,
    voided BOOLEAN NOT NULL,
    rated BOOLEAN NOT NULL,
    origin TEXT,
    tournament TEXT,
    imported BOOLEAN NOT NULL,
    reading INTEGER NOT NULL
) {keyed};
CREATE INDEX games_by_time ON games (finished_at);
CREATE TABLE seats (
    game {id} NOT NULL,
    seat INTEGER NOT NULL,
    player {id} NOT NULL,
    total INTEGER NOT NULL,
    upper_bonus INTEGER NOT NULL,
    extra_bonus INTEGER NOT NULL,
    full_card BOOLEAN NOT NULL,
    result TEXT,
    disqualified BOOLEAN NOT NULL,
    ranked BOOLEAN NOT NULL,
    PRIMARY KEY (game, seat)
) {keyed};
CREATE INDEX seats_by_player ON seats (player);
CREATE TABLE boxes (
    game {id} NOT NULL,
    seat INTEGER NOT NULL,
    player {id} NOT NULL,
    box TEXT NOT NULL,
    points INTEGER NOT NULL,
    PRIMARY KEY (game, seat, box)
) {keyed};
CREATE VIEW ranked_cards AS
    SELECT player, name, rules, total, finished_at, month, game
    FROM seats JOIN games ON games.id = game JOIN players ON players.id = player
    WHERE ranked AND state = 'active'
