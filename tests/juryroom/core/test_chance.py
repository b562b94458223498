from concurrent.futures import ThreadPoolExecutor

from juryroom.core import chance


def draw():
    return chance.source().getrandbits(128)


def test_a_seed_holds_only_within_its_block_and_its_thread():
    def draws():
        with chance.seeded("seed"), ThreadPoolExecutor(1) as pool:
            inside, elsewhere = draw(), pool.submit(draw).result()
        return inside, elsewhere, draw()

    assert [first == second for first, second in zip(draws(), draws(), strict=True)] == [True, False, False]
