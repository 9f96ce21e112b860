"""Rule sets: those that a site has added, and which of all are retired."""

from fivefold.features.declaration import Feature, Keys
from fivefold.features.rule_sets.audit import check_rule_sets
from fivefold.features.rule_sets.catalogue import RULE_SETS as STORED

RULE_SETS = Feature("rule_sets", keys=Keys(source=[STORED]), audit=check_rule_sets)
