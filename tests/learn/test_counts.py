import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from varkit.learn.counts import ConditionalCounts, HashedCounts, grouped_top_k
from varkit.learn.hashing import joint_hash


@given(st.lists(st.integers(0, 50)), st.lists(st.integers(0, 60)))
@settings(max_examples=30)
def test_counts_are_found_under_their_keys(met, asked):
    found = HashedCounts.of(joint_hash(np.array(met, int))).log_counts(joint_hash(np.array(asked, int)))
    assert np.expm1(found).round().tolist() == [met.count(number) for number in asked]


def test_a_condition_keeps_its_commonest_outcomes_and_its_whole_total():
    table = ConditionalCounts.of(joint_hash(np.array([7, 7, 7, 9])), np.array([1, 2, 2, 3]), most=1)
    rows, outcomes, counts, totals = (part.tolist() for part in table.look_up(joint_hash(np.array([9, 8, 7]))))
    assert (rows, outcomes, counts, totals) == ([0, 2], [3, 2], [1, 2], [1, 0, 3])


def test_the_best_of_each_group_come_first_and_the_improbable_go():
    rows, probabilities = np.array([0, 0, 0, 1, 1]), np.array([0.2, 0.5, 0.3, 0.01, 0.9])
    assert grouped_top_k(rows, probabilities, 2, 0.1).tolist() == [1, 2, 4]
