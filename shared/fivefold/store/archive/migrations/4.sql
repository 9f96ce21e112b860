-- A private game counts toward nothing, and only its players and operators may know of it.
ALTER TABLE games ADD COLUMN private BOOLEAN NOT NULL DEFAULT FALSE;

-- What operators have made of a game. Its results stay as they were played.
ALTER TABLE games ADD COLUMN voided BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE games ADD COLUMN unrated BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE seats ADD COLUMN disqualified BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE seats ADD COLUMN counts BOOLEAN NOT NULL DEFAULT TRUE;
ALTER TABLE seats ADD COLUMN result_counts BOOLEAN NOT NULL DEFAULT TRUE;

-- The source of those columns, which also covers games that are still in Redis.
-- `number` is that of the game's latest correction in the operators' record.
CREATE TABLE corrections (
  game {text}, player {text}, number BIGINT NOT NULL,
  voided BOOLEAN NOT NULL, unrated BOOLEAN NOT NULL,
  disqualified BOOLEAN NOT NULL, counts BOOLEAN NOT NULL, result_counts BOOLEAN NOT NULL,
  PRIMARY KEY (game, player)
) {keyed};

-- The last entry of the record that `corrections` has taken in.
CREATE TABLE record_checkpoint (number BIGINT NOT NULL, entry {bytes});

INSERT INTO record_checkpoint VALUES (0, NULL);

-- Every full card of a ranked game, in the order in which a past board reads them.
CREATE TABLE card_index (
  log {text} NOT NULL, number BIGINT NOT NULL,
  rules {text}, ended_at BIGINT, game {text}, player {text}, total INTEGER NOT NULL,
  PRIMARY KEY (rules, ended_at, game, player)
) {keyed};

INSERT INTO card_index
SELECT seats.log, seats.number, rules, ended_at, game, player, total
FROM seats JOIN games ON id = game
WHERE full_card AND NOT practice
ORDER BY rules, ended_at, game, player;

-- The copy of an open game that a step, `number`, made to put it to sleep. Redis says whether the
-- game still sleeps. A copy stays until a later one, or the game's end, takes its place.
CREATE TABLE sleeping (
  log {text} NOT NULL, number BIGINT, id {text},
  events {bytes} NOT NULL, sealed {bytes} NOT NULL,
  PRIMARY KEY (id, number)
);

-- Each partition's latest step.
CREATE TABLE sleep_progress (log {text} PRIMARY KEY, number BIGINT NOT NULL);

-- The boards of periods that are over, in parts. Redis names the copies that are in use.
CREATE TABLE packed_boards (
  id {text}, part INTEGER, generation {text} NOT NULL, board {text} NOT NULL,
  content {bytes} NOT NULL,
  PRIMARY KEY (id, part)
);

-- One row for each result that was imported from another site. Each is in `card_index` too.
CREATE TABLE imported_results (
  log {text} NOT NULL, number BIGINT NOT NULL,
  id {text} PRIMARY KEY, player {text} NOT NULL, rules {text} NOT NULL, total INTEGER NOT NULL,
  finished_at BIGINT NOT NULL, nth INTEGER NOT NULL, imported_at BIGINT NOT NULL
) {keyed};

CREATE INDEX imported_results_by_player ON imported_results (player);
