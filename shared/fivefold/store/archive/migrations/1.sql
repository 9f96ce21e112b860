-- Times are milliseconds since 1970. A log is named by its partition's hash tag, such as p0.

CREATE TABLE identity (
  one INTEGER PRIMARY KEY CHECK (one = 1),
  archive {text} NOT NULL,
  store {text} NOT NULL,
  epoch BIGINT NOT NULL
);

CREATE TABLE progress (log {text} PRIMARY KEY, number BIGINT NOT NULL);

CREATE TABLE logs (
  log {text}, number BIGINT, entry {bytes} NOT NULL,
  PRIMARY KEY (log, number)
) {keyed};

CREATE TABLE streams (id {text} PRIMARY KEY, events {bytes} NOT NULL);

-- Each row of the tables below follows from the one log entry that it names.

CREATE TABLE games (
  log {text} NOT NULL, number BIGINT NOT NULL,
  id {text} PRIMARY KEY,
  rules {text} NOT NULL, practice BOOLEAN NOT NULL, status {text} NOT NULL,
  opened_at BIGINT NOT NULL, ended_at BIGINT NOT NULL, version INTEGER NOT NULL
) {keyed};

CREATE INDEX games_by_end ON games (ended_at);

CREATE TABLE seats (
  log {text} NOT NULL, number BIGINT NOT NULL,
  player {text}, opened_at BIGINT, game {text},
  seat INTEGER NOT NULL, total INTEGER, full_card BOOLEAN, result {text},
  PRIMARY KEY (player, opened_at, game)
) {keyed};

CREATE TABLE inbox (
  log {text} NOT NULL, number BIGINT NOT NULL,
  player {text}, item {text},
  PRIMARY KEY (player, item)
) {keyed};

CREATE TABLE invitations (
  log {text} NOT NULL, number BIGINT NOT NULL,
  id {text} PRIMARY KEY,
  maker {text} NOT NULL, status {text} NOT NULL, taker {text}, game {text},
  made_at BIGINT NOT NULL, ended_at BIGINT NOT NULL
) {keyed};

CREATE INDEX invitations_by_maker ON invitations (maker);

CREATE INDEX invitations_by_taker ON invitations (taker);
