"""The filter of archived ids, with no store."""

from fivefold.engine import id_filter


def test_every_id_is_found_again_and_almost_no_other():
    count, bits = 20_000, set()
    for number in range(count):
        layer = id_filter.layer_of(number)
        bits.update(id_filter.bits_of(f"in {number}", range(layer, layer + 1)))
    layers = id_filter.layers_for(count)

    def is_in(one):
        return id_filter.is_set([bit in bits for bit in id_filter.bits_of(one, layers)])

    assert all(is_in(f"in {number}") for number in range(count))
    assert sum(is_in(f"out {number}") for number in range(count)) <= 3
    assert max(bits) / 8 < 8 * count


def test_the_places_never_change_and_fit_in_one_string():
    assert id_filter.bits_of("game", range(1, 2))[:2] == [70248, 81599]
    assert [id_filter.layer_of(count) for count in (0, 1023, 1024, 3071, 3072)] == [0, 0, 1, 1, 2]
    assert max(id_filter.bits_of("game", range(id_filter.layer_of(10**12) + 1))) < 2**32
