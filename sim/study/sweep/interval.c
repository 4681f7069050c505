#include "sim/study/sweep/interval.h"

#include <math.h>

#define CONFIDENCE 0.95

enum {
    HALVINGS = 60
};

/* libm's atan rounds differently from one processor to the next. This halves the angle until it
 * equals its tangent. */
static double
arctangent(double tangent)
{
    for (unsigned i = 0; i < HALVINGS / 2; i++)
        tangent /= 1 + sqrt(1 + tangent * tangent);
    return ldexp(tangent, HALVINGS / 2);
}

/* The chance that |T| is at most t, as a finite series in the angle atan(t / sqrt(degrees)). */
static double
chance_within(double t, unsigned degrees)
{
    double cosine_squared = degrees / (degrees + t * t);
    double sine = t / sqrt(degrees + t * t);
    double term = degrees % 2 == 1 ? sqrt(cosine_squared) : 1;
    double sum = 0;

    for (unsigned power = degrees % 2; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cosine_squared * (power + 1) / (power + 2);
    }
    return degrees % 2 == 1 ? (arctangent(t / sqrt(degrees)) + sine * sum) / M_PI_2 : sine * sum;
}

static double
critical_t(unsigned degrees)
{
    double low = 1;
    double high = 16; /* One degree of freedom has the greatest, 12.7. */

    for (unsigned i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        if (chance_within(middle, degrees) < CONFIDENCE)
            low = middle;
        else
            high = middle;
    }
    return high;
}

Interval
interval_of(const double *values, size_t count)
{
    Interval interval = {0, NAN, NAN, NAN};
    double squares = 0;

    /* Welford's updates, by which equal values have exactly their own mean and no spread. */
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i]))
            continue;
        double before = interval.count++ > 0 ? interval.mean : values[i];
        interval.mean = before + (values[i] - before) / interval.count;
        squares += (values[i] - before) * (values[i] - interval.mean);
    }
    if (interval.count > 1) {
        interval.deviation = sqrt(squares / (interval.count - 1));
        interval.margin =
            critical_t(interval.count - 1) * interval.deviation / sqrt(interval.count);
    }
    return interval;
}
