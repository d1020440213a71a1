// Shades one of COLUMNS, PROP, GLOBE, WATER and SKY. Light is linear until `finish`.

#include "cna/transform.glsl"
#include "cna/lighting.glsl"

uniform sampler2DShadow shadowMap;
uniform mat4 toShadowMap;
uniform samplerCube surroundings;
// A prop's colour, and whether it is metal.
uniform vec4 material;
uniform float seconds;
uniform bool forScreen;

in vec3 position;
in vec3 normal;
#ifdef COLUMNS
flat in vec4 paint;
in vec3 fromTop;
#endif
out vec4 color;

// The sky without its sun and clouds, which is also the fog colour.
vec3 air(vec3 ray) {
    float sunward = max(0.5 + 0.5 * dot(ray, cna_ToLight[0]), 1e-6);
    vec3 horizon = mix(vec3(0.55, 0.42, 0.58), vec3(1.7, 0.85, 0.38), sunward * sunward);
    vec3 sky = mix(vec3(0.025, 0.13, 0.42), horizon, exp(-7.0 * max(ray.y, 0.0)));
    return sky + vec3(1.2, 0.62, 0.25) * pow(sunward, 26.0);
}

// Streaks of cloud: domain-warped sine waves on a plane overhead.
float clouds(vec3 ray) {
    vec2 at = ray.xz / (abs(ray.y) + 0.14) * vec2(0.7, 1.5);
    float sum = 0.0, weight = 0.5;
    for (int i = 0; i < 5; i++) {
        at += 0.6 * sin(at.yx + float(i));
        sum += weight * sin(at.x) * cos(at.y);
        at = mat2(1.6, 1.1, -1.1, 1.6) * at;
        weight *= 0.55;
    }
    return smoothstep(0.02, 0.6, sum) * smoothstep(0.0, 0.2, ray.y);
}

vec3 sky(vec3 ray) {
    float toSun = dot(ray, cna_ToLight[0]);
    vec3 cloud = mix(vec3(0.75, 0.42, 0.5), vec3(2.2, 1.2, 0.62), smoothstep(-0.2, 1.0, toSun));
    return mix(air(ray), cloud, 0.75 * clouds(ray)) + vec3(30, 22, 12) * smoothstep(0.9985, 0.9992, toSun);
}

// The shadow factor, from 0 in shadow to 1 in sunlight. Each of the four PCF taps filters four comparisons.
float sunshine(vec3 n) {
    vec3 at = (toShadowMap * vec4(position + 0.04 * n, 1.0)).xyz;
    at.xy = at.xy * vec2(0.5, -0.5) + 0.5;
    vec2 texel = 1.0 / vec2(textureSize(shadowMap, 0));
    float sum = 0.0;
    for (int i = 0; i < 4; i++) {
        sum += texture(shadowMap, at + vec3((vec2(i & 1, i >> 1) - 0.5) * texel, 0.0));
    }
    return sum / 4.0;
}

float fresnel(vec3 n, vec3 toEye) {
    return pow(1.0 - clamp(dot(n, toEye), 0.0, 1.0), 5.0);
}

// Hemispheric ambient light from the sky and the ground.
vec3 ambient(vec3 n) {
    return mix(vec3(0.16, 0.13, 0.16), vec3(0.17, 0.25, 0.48), 0.5 + 0.5 * n.y);
}

// Tone maps, and gamma-encodes for the screen.
vec3 finish(vec3 light) {
    if (!forScreen) {
        return light;
    }
    vec3 encoded = pow(1.0 - exp(-1.25 * light), vec3(1.0 / 2.2));
    return mix(encoded, smoothstep(0.0, 1.0, encoded), 0.45);
}

void main() {
    vec3 n = normalize(normal), toEye = normalize(cna_EyePosition - position);
    vec3 light;
    float alpha = 1.0;
#if defined(SKY)
    light = sky(-toEye);

#elif defined(COLUMNS)
    // Fake ambient occlusion, darker further down. A bright line suggests a worn edge.
    float open = 0.3 + 0.7 * exp(1.6 * min(fromTop.y, 0.0));
    vec2 across = abs(fromTop.xz);
    float rim = max(across.x, dot(across, vec2(0.5, 0.866))) + 1.5 * fromTop.y;
    vec3 albedo = paint.rgb * (1.0 + 0.45 * smoothstep(0.37, 0.42, rim));
    vec3 direct = albedo * cna_DiffuseLight(n) + 0.25 * cna_SpecularLight(n, toEye, 30.0);
    light = direct * sunshine(n) + albedo * ambient(n) * open;
    light += 0.15 * fresnel(n, toEye) * open * air(reflect(-toEye, n));
    light += paint.rgb * paint.a * 3.0 * exp(3.5 * min(fromTop.y, 0.0));
    float haze = distance(cna_EyePosition, position) / 92.0;
    light = mix(air(-toEye), light, exp(-pow(haze, 2.4)));

#elif defined(PROP)
    vec3 ray = reflect(-toEye, n);
    vec3 mirrored = mix(vec3(0.1, 0.13, 0.15), sky(ray), smoothstep(-0.25, 0.1, ray.y));
    vec3 gloss = mix(mix(vec3(0.06), material.rgb, material.a), vec3(1.0), fresnel(n, toEye));
    vec3 albedo = material.rgb * (1.0 - 0.8 * material.a);
    vec3 direct = albedo * cna_DiffuseLight(n) + 3.0 * gloss * cna_SpecularLight(n, toEye, 60.0);
    light = direct * sunshine(n) + albedo * ambient(n) * 1.5 + gloss * mirrored;

#elif defined(GLOBE)
    light = texture(surroundings, reflect(-toEye, n)).rgb * mix(0.85, 1.0, fresnel(n, toEye));

#elif defined(WATER)
    // On screen the water is a tinted layer over the mirror. In the cube map it reflects only the sky.
    float ripple = sin(5.0 * length(position.xz) - 1.6 * seconds);
    n = normalize(n + 0.02 * ripple * normalize(position + 1e-4));
    light = vec3(0.0, 0.01, 0.03) + vec3(0.0, 0.13, 0.15) * sunshine(n);
    alpha = 0.3 * (1.0 - fresnel(n, toEye));
    if (!forScreen) {
        light = mix(sky(reflect(-toEye, n)), light, 0.3 + alpha);
        alpha = 1.0;
    }
#endif
    color = vec4(finish(light), 1.0) * alpha;
}
