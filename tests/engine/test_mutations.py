from random import Random

from hypothesis import given
from hypothesis import strategies as st

from fuzzloom.engine.mutation.mutations import MUTATIONS, SLOTS, Situation, slots_for, to_boundary
from fuzzloom.engine.mutation.tokens import mutate_token
from fuzzloom.values.draws import Draws, at_boundary


def test_tokens_change_whole():
    rng = Random(1)
    made = {mutate_token(b"size 12 px\nend", rng) for _ in range(5000)}
    wanted = [b"size 65536 px\nend", b"size 12\nend", b"end", b"SIZE 12 px\nend", b"size 12 px\xc2\xa0\nend"]
    assert [each for each in wanted if each not in made] == []


@given(st.text(), st.integers())
def test_a_token_mutation_keeps_text_valid(text, seed):
    mutated = mutate_token(text.encode(), Random(seed))
    assert mutated.decode(errors="ignore").encode() == mutated


@given(st.binary(max_size=12), st.integers())
def test_a_boundary_mutation_moves_one_draw_to_its_edge(data, seed):
    def drawn(data):
        draws = Draws(data)
        return draws.integer(0, 999), draws.integer_near(0, 10**9, 54321, 777), draws.boundaries

    first, _, [position] = drawn(data)
    again, near, _ = drawn(at_boundary(data, position, Random(seed)))
    assert again == first
    assert min(abs(near - 54321), abs(near - 777)) <= 2


@given(st.builds(Situation, *[st.booleans()] * len(Situation._fields)))
def test_every_byte_chooses_a_mutation_that_applies(situation):
    slots = slots_for(situation)
    assert len(slots) == SLOTS
    assert set(slots) <= {mutation.change for mutation in MUTATIONS if mutation.applies(situation)}
    assert slots.count(to_boundary) == (SLOTS // 4 if situation.has_boundaries else 0)
