#version 330 core
// A slight bloom, and a purple vignette.

in vec2 vTexCoord;
uniform sampler2D colorMap;
out vec4 color;

vec3 glare(vec2 texels) {
    vec2 at = vTexCoord + texels / vec2(textureSize(colorMap, 0));
    return max(texture(colorMap, at).rgb - 0.7, 0.0);
}

void main() {
    vec3 light = glare(vec2(1.5, 0.5)) + glare(vec2(-1.5, -0.5))
               + glare(vec2(0.5, -1.5)) + glare(vec2(-0.5, 1.5));
    vec3 lit = texture(colorMap, vTexCoord).rgb + light * 0.07;
    vec2 fromMiddle = vTexCoord - 0.5;
    float dusk = smoothstep(0.1, 0.6, dot(fromMiddle, fromMiddle));
    color = vec4(lit * mix(vec3(1.0), vec3(0.5, 0.45, 0.7), dusk), 1.0);
}
