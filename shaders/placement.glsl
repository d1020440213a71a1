// The start of every stock 3D shader: where a draw is in the world, and its diffuse colour and alpha.
//
// With PLACED, draws that differ only in these can merge into instances. It is left out for vertices
// that use one of the locations themselves. With DEFORMED, the vertices are a posed model's.

#include "cna/transform.glsl"

#ifdef VERTEX
uniform vec4 cna_Paint;

#ifdef DEFORMED
#include "cna/model.glsl"
#define POSE(position, normal) { vec3 unused = vec3(0.0); cna_PoseVertex(position, normal, unused); }
#define POSED(position) cna_PosedPosition(position)
#define POSED_UV(uv, set) cna_PosedUv(uv, set)
#define POSED_COLOR(color) cna_PosedColor(color)
#else
#define POSE(position, normal)
#define POSED(position) position
#define POSED_UV(uv, set) uv
#define POSED_COLOR(color) color
#endif

#ifdef PLACED
uniform float cna_Instanced;
// Nothing feeds these in a single draw.
layout(location = 10) in mat4 instanceWorld;
layout(location = 14) in vec4 instancePaint;

mat4 placedWorld() {
    return cna_Instanced != 0.0 ? instanceWorld : cna_World;
}

vec4 placedPaint() {
    return cna_Instanced != 0.0 ? instancePaint : cna_Paint;
}
#else
mat4 placedWorld() {
    return cna_World;
}

vec4 placedPaint() {
    return cna_Paint;
}
#endif
#endif

