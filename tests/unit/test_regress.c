/* The detector on seeded histories. bench/detector.c measures its rates closely, on more shapes. */
#include "runner/core/driver_version.h"
#include "tests/unit/simulation.h"
#include "tests/unit/unit.h"

static const Shape usual = {.drivers = 8, .runs = 3, .cases = 20};

TEST(unchanged_histories_rarely_raise_an_alarm)
{
    const Shape shapes[] = {
        usual,
        {.drivers = 2, .runs = 5, .cases = 1, .no_minimum_effect = true},
        {.drivers = 8, .runs = 1, .cases = 10},
        {.drivers = 5, .runs = 2, .cases = 5, .machines = 3},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
        assert_in_range(simulate(&shapes[i], (Planted){0}, 200, 11).alarms, 0, 4);
}

TEST(steps_are_laid_to_the_right_driver)
{
    assert_in_range(simulate(&usual, (Planted){.percent = 5}, 100, 12).right, 99, 100);
    assert_in_range(simulate(&usual, (Planted){.percent = 3}, 100, 13).right, 90, 100);
    Tally dips = simulate(&usual, (Planted){.percent = 10, .recovers = true}, 50, 14);
    assert_int_equal(dips.right, dips.steps);
}

TEST(a_replay_repeats_exactly)
{
    Tally first = simulate(&usual, (Planted){.percent = 2}, 30, 15);
    Tally second = simulate(&usual, (Planted){.percent = 2}, 30, 15);

    assert_in_range(first.right, 1, 29);
    assert_memory_equal(&first, &second, sizeof first);
}

TEST(versions_are_ordered_by_their_numbers)
{
    const char *const ordered[] = {NULL,         "beta",       "96.43",  "NVIDIA 450.36.06",
                                   "460.56",     "460.73.01",  "535.54", "535.54.03",
                                   "535.54.03b", "535.104.05", "1000.1", "99999999999999999999999"};

    for (size_t i = 0; i < G_N_ELEMENTS(ordered); i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(ordered); k++) {
            int order = driver_version_compare(ordered[i], ordered[k]);
            assert_int_equal((order > 0) - (order < 0), (i > k) - (i < k));
        }
    }
    assert_int_equal(driver_version_compare("535.54.03", " 535.54.3\r\n"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unchanged_histories_rarely_raise_an_alarm),
        cmocka_unit_test(steps_are_laid_to_the_right_driver),
        cmocka_unit_test(a_replay_repeats_exactly),
        cmocka_unit_test(versions_are_ordered_by_their_numbers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
