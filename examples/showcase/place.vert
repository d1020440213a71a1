// Transforms a mesh to world space. With COLUMNS, each instance stretches a prism up to its own height.

#include "cna/transform.glsl"

uniform float seconds;

in vec3 cna_Position;
in vec3 cna_Normal;
out vec3 position;
out vec3 normal;

#ifdef COLUMNS
in vec3 cna_TexCoord1;
in vec4 cna_Color0;
// The colour, with the emissive strength in alpha.
flat out vec4 paint;
// The offset from the centre of the column's top.
out vec3 fromTop;
#endif

void main() {
#ifdef COLUMNS
    vec3 top = cna_TexCoord1;
    top.y += min(0.25 * top.y, 0.22) * sin(0.55 * length(top.xz) - 1.1 * seconds);
    position = cna_Position * vec3(0.5, top.y, 0.5) + vec3(top.x, 0.0, top.z);
    normal = cna_Normal;
    paint = vec4(pow(cna_Color0.rgb, vec3(2.2)), cna_Color0.a);
    fromTop = position - top;
#else
    position = (cna_World * vec4(cna_Position, 1.0)).xyz;
    normal = cna_TransformNormal(mat3(cna_World), cna_Normal);
#endif
    gl_Position = cna_ViewProjection * vec4(position, 1.0);
}
