// As `Curve::at`, from the texels of `Curve::texels`. DPS_CURVE(curve, index) fetches one.
vec4 dps_curve_at(int curve, float t) {
    float place = t * float(DPS_INTERVALS);
    int index = clamp(int(place), 0, DPS_INTERVALS - 1);
    float from = float(index), to = from + 1.0;
    vec4 low = DPS_CURVE(curve, index), high = DPS_CURVE(curve, index + 1);

    const int FIRST_KNOT = DPS_INTERVALS + 2;
    int knots = int(DPS_CURVE(curve, FIRST_KNOT - 1).x);
    int first = 0, last = knots;
    while (first < last) {
        int middle = (first + last) / 2, knot = FIRST_KNOT + 3 * middle;
        float at = DPS_CURVE(curve, knot).x;
        if (at <= place) first = middle + 1; else last = middle;
        if (at <= place && at >= from) { from = at; low = DPS_CURVE(curve, knot + 2); }
        if (at > place && at <= to) { to = at; high = DPS_CURVE(curve, knot + 1); }
    }
    return low + (high - low) * ((place - from) / max(to - from, 1e-9));
}
