-- One row for each player of each entry of the rating stream.
CREATE TABLE ratings (
  log {text} NOT NULL, number BIGINT NOT NULL,
  player {text}, rules {text}, kind {text} NOT NULL, game {text} NOT NULL, at BIGINT NOT NULL,
  rating_before DOUBLE PRECISION NOT NULL, rating_after DOUBLE PRECISION NOT NULL,
  PRIMARY KEY (player, rules, number)
) {keyed};
