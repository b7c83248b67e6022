"""The refusal of something that is no family suits both orders of glm's family and data."""

import pytest

from statclf import StatclfError, data, glm

cars = data("mtcars")


@pytest.mark.parametrize("arguments", [(cars, 5), (5, cars), (cars, cars)], ids=["third", "second", "two frames"])
def test_the_refusal_shows_a_sound_call(arguments):
    with pytest.raises(StatclfError, match=r'family must be one of .* Write glm\("y ~ x", d, binomial\)'):
        glm("am ~ wt", *arguments)
