-- One row for each tournament that has ended.
CREATE TABLE tournaments (
  log {text} NOT NULL, number BIGINT NOT NULL,
  id {text} PRIMARY KEY, organiser {text} NOT NULL, rules {text} NOT NULL, format {text} NOT NULL,
  status {text} NOT NULL, entrants INTEGER NOT NULL, winner {text},
  created_at BIGINT NOT NULL, ended_at BIGINT NOT NULL
) {keyed};
