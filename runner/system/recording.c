#include "runner/system/recording.h"

#include <math.h>

#include "runner/core/telemetry.h"

static const uint64_t counted_reasons[COUNTER_COUNT] = {
    [COUNTER_POWER_CAP] = THROTTLE_POWER_CAP,
    [COUNTER_SOFTWARE_THERMAL] = THROTTLE_SOFTWARE_THERMAL,
    [COUNTER_HARDWARE_THERMAL] = THROTTLE_HARDWARE_THERMAL,
    [COUNTER_POWER_BRAKE] = THROTTLE_POWER_BRAKE,
};

static void add_reasons(Reading *reading, uint64_t reasons)
{
    reasons &= ~(uint64_t)THROTTLE_IDLE;
    if (reasons)
        reading->throttle_reasons = (double)(telemetry_reasons(reading) | reasons);
}

/* Drops every second reading, but not its reasons: a brief slowdown must not be thinned away. */
static void thin(Recording *recording)
{
    Reading *readings = recording->readings;

    recording->reading_count /= 2;
    recording->thinnings++;
    for (size_t kept = 0; kept < recording->reading_count; kept++) {
        readings[kept] = readings[2 * kept];
        add_reasons(&readings[kept], telemetry_reasons(&readings[2 * kept + 1]));
    }
}

static bool is_blank(const Reading *reading)
{
    return isnan(reading->sm_clock_mhz) && isnan(reading->memory_clock_mhz) &&
           isnan(reading->power_w) && isnan(reading->temperature_c) &&
           isnan(reading->throttle_reasons);
}

void recording_add(Recording *recording, Sample sample)
{
    const Sample *last = &recording->last;

    if (recording->sample_count == 0) {
        recording->first = sample;
    } else {
        for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
            if (sample.counters_ns[counter] > last->counters_ns[counter])
                add_reasons(&sample.reading, counted_reasons[counter]);
        recording->integrated_j += (last->reading.power_w + sample.reading.power_w) / 2 *
                                   (sample.reading.time_s - last->reading.time_s);
    }
    recording->last = sample;
    if (recording->sample_count++ % (1U << recording->thinnings) != 0) {
        add_reasons(&recording->readings[recording->reading_count - 1],
                    telemetry_reasons(&sample.reading));
    } else if (!is_blank(&sample.reading)) {
        if (recording->reading_count == RECORDING_MOST_READINGS)
            thin(recording);
        recording->readings[recording->reading_count++] = sample.reading;
    }
}

double recording_energy_j(const Recording *recording, double length_s)
{
    const Reading *first = &recording->first.reading, *last = &recording->last.reading;
    double counted_j = recording->last.energy_j - recording->first.energy_j;

    if (recording->sample_count < 2)
        return NAN;
    /* The counter moves in steps, and cards before Volta have none. */
    double sampled_j = counted_j > 0 ? counted_j : recording->integrated_j;
    double edges_j =
        first->power_w * first->time_s + last->power_w * fmax(0, length_s - last->time_s);
    return sampled_j + (isnan(edges_j) ? 0 : edges_j);
}
