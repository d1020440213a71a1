// The start of every stock 3D shader: a draw's world matrix, and its diffuse colour and alpha.
//
// With PLACED, draws that differ only in these can merge into one instanced draw. PLACED is not defined for
// vertices that use one of its attribute locations. With DEFORMED, the vertices are skinned or morphed.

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
// These attributes are unbound in a draw that is not instanced.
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

