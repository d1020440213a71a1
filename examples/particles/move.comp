// Moves each particle by one step, through a swirling flow and towards the pointer.
layout(local_size_x = 128) in;

struct Particle {
    vec2 position;
    vec2 velocity;
};

layout(std430) buffer Particles { Particle particles[]; };
layout(std430) buffer Counts { uint nearPointer; };

uniform float time;
uniform float step;
uniform vec2 pointer;
uniform float pull;
// Respawns every particle, for the first frame.
uniform bool restart;

vec2 random(uvec2 seed) {
    uvec2 bits = seed * uvec2(747796405u, 2891336453u);
    for (int i = 0; i < 3; i++) {
        bits = (bits ^ (bits.yx >> 15u)) * uvec2(2246822519u, 3266489917u) + bits.yx;
    }
    return vec2(bits >> 8u) / 16777216.0;
}

// Each wave pushes along its own crests, so the flow is divergence-free and particles never bunch up.
vec2 flow(vec2 at) {
    vec2 sum = 0.3 * vec2(-at.y, at.x) / (0.3 + dot(at, at));
    for (float wave = 1.0; wave < 5.0; wave++) {
        vec2 across = vec2(cos(wave * 2.4), sin(wave * 2.4));
        sum += vec2(-across.y, across.x) * 0.22 / wave
            * sin(dot(at, across) * (1.0 + 2.2 * wave) + time * 0.3 * wave);
    }
    return sum;
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= particles.length()) return;
    Particle p = particles[index];

    // Each particle lives for a few seconds, and then respawns on one of three rings.
    vec2 luck = random(uvec2(index, floatBitsToUint(time)));
    if (restart || luck.x < step / 4.0) {
        float ring = 0.25 * float(1u + index % 3u) + 0.02 * random(uvec2(index, 1u)).x;
        p.position = ring * vec2(cos(luck.y * 6.2832), sin(luck.y * 6.2832));
        p.velocity = vec2(0.0);
    }
    vec2 toPointer = pointer - p.position;
    p.velocity = mix(p.velocity, flow(p.position), min(2.5 * step, 1.0));
    p.velocity += toPointer * pull * step / (0.05 + dot(toPointer, toPointer));
    p.position += p.velocity * step;
    particles[index] = p;
    if (length(toPointer) < 0.1) atomicAdd(nearPointer, 1u);
}
