// The start of every scene shader: tone mapping and sRGB conversion.
//
// A user's code follows some of these files, so every name outside a function starts with cna_.

const float cna_Pi = 3.14159265358979;
// The largest half float.
const float cna_Brightest = 65504.0;
// The depth of a far plane that is infinitely far away.
const float cna_Furthest = 1e30;

// The exposure, and the curve: 0 none, 1 neutral, 2 filmic, 3 Reinhard, and -1 for linear output.
uniform vec2 cna_Tone;

float cna_Largest(vec3 v) {
    return max(v.x, max(v.y, v.z));
}

// A safe `normalize`, which returns zero instead of NaN for a zero vector.
vec3 cna_Unit(vec3 v) {
    return v * inversesqrt(max(dot(v, v), 1e-30));
}

vec3 cna_FromSrgb(vec3 c) {
    vec3 curve = pow((max(c, 0.0) + 0.055) / 1.055, vec3(2.4));
    return mix(curve, c / 12.92, lessThanEqual(c, vec3(0.04045)));
}

vec3 cna_ToSrgb(vec3 c) {
    vec3 curve = 1.055 * pow(max(c, 1e-6), vec3(1.0 / 2.4)) - 0.055;
    return mix(curve, c * 12.92, lessThanEqual(c, vec3(0.0031308)));
}

// Converts a sprite's premultiplied colour to a straight linear one and its weight. The weight exceeds alpha for an
// additive colour.
vec4 cna_Unpremultiplied(vec4 color, bool isSrgb) {
    float amount = max(color.a, min(cna_Largest(color.rgb), 1.0));
    vec3 straight = color.rgb / max(amount, 1e-6);
    return vec4(isSrgb ? cna_FromSrgb(straight) : straight, amount);
}

// Clamps to the range of a half float. Negative values and NaN become 0.
vec3 cna_Bounded(vec3 light) {
    return mix(vec3(0.0), min(light, cna_Brightest), greaterThan(light, vec3(0.0)));
}

// Khronos PBR Neutral. It subtracts the 4% that every non-metal reflects, so that a lit surface shows its base
// colour. Only the brightest quarter is compressed, and desaturates to white.
vec3 cna_Neutral(vec3 light) {
    const float knee = 0.76, room = 1.0 - knee;
    float weakest = min(0.08, -cna_Largest(-light));
    vec3 shifted = light - weakest * (1.0 - 6.25 * weakest);
    float peak = max(cna_Largest(shifted), knee);
    float squeezed = 1.0 - room * room / (peak - knee + room);
    return mix(vec3(squeezed), shifted * (squeezed / peak), 1.0 / (1.0 + 0.15 * (peak - squeezed)));
}

// Narkowicz's rational fit of the ACES curve.
vec3 cna_Filmic(vec3 light) {
    vec3 x = 0.6 * light;
    return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
}

// Applies exposure and the curve, unless the output is linear. The result is not yet sRGB-encoded.
vec3 cna_ToneMap(vec3 light) {
    if (cna_Tone.y < 0.0) {
        return cna_Bounded(light);
    }
    light = cna_Bounded(light * cna_Tone.x);
    vec3 mapped = cna_Tone.y == 1.0 ? cna_Neutral(light)
                : cna_Tone.y == 2.0 ? cna_Filmic(light)
                : cna_Tone.y == 3.0 ? light / (1.0 + light)
                                    : light;
    return min(mapped, 1.0);
}

vec3 cna_Encode(vec3 mapped) {
    return cna_Tone.y < 0.0 ? mapped : cna_ToSrgb(mapped);
}
