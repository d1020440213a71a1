// Puts a model's vertices in the world, and hands them to the fragment stage.
// Defines: CNA_DEFORMED, CNA_COLORS, CNA_TANGENTS, and CNA_OWN_VERTEX where a user's code follows.

uniform mat4 cna_ViewProjection;

// The linker drops those that a variant leaves unread.
CNA_VARYING vec3 cna_WorldPosition;
CNA_VARYING vec3 cna_WorldNormal;
// The direction of growing U, then the bitangent's sign.
CNA_VARYING vec4 cna_WorldTangent;
// Set 0, then set 1.
CNA_VARYING vec4 cna_Uvs;
CNA_VARYING vec4 cna_VertexColor;
// The instance's tint, then -1 where a mirror has turned the winding round, else 1.
flat CNA_VARYING vec4 cna_TintAndWinding;
// How far the mesh is stretched along each of its axes.
flat CNA_VARYING vec3 cna_Stretch;

#ifdef CNA_VERTEX
in vec3 cna_Position;
in vec3 cna_Normal;
in vec4 cna_Tangent;
in vec2 cna_TexCoord0;
in vec2 cna_TexCoord1;
in vec4 cna_Color0;
// The top three rows of the instance's world matrix.
layout(location = 10) in mat3x4 cna_InstanceRows;
// Its tint, and where its pose starts.
layout(location = 13) in vec4 cna_InstanceRest;

#ifdef CNA_DEFORMED
#define CNA_POSE_START int(cna_InstanceRest.w)
#include "cna/model.glsl"
#endif

// docs/scenes.md describes it.
struct cna_Vertex {
    vec3 position;
    vec3 normal;
    vec3 tangent;
    vec2 uv;
    vec2 uv1;
    vec4 color;
    vec3 meshPosition;
    mat4 world;
};

#ifdef CNA_OWN_VERTEX
void cna_ChangeVertex(inout cna_Vertex vertex);
#endif

void main() {
    vec3 position = cna_Position, normal = cna_Normal, tangent = cna_Tangent.xyz;
    mat4 world = mat4(transpose(cna_InstanceRows)), whole = world;
#ifdef CNA_DEFORMED
    cna_ModelMorph(position, normal, tangent);
    whole = world * cna_ModelSkin();
#endif
    mat3 m = mat3(whole);
    vec3 stretch = vec3(length(m[0]), length(m[1]), length(m[2]));
    // A model in kilometres or in microns must not take these products out of a float's range.
    m /= max(cna_Largest(stretch), 1e-30);
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    float winding = dot(m[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;

    cna_Vertex vertex = cna_Vertex(
        (whole * vec4(position, 1.0)).xyz, cna_Unit(cofactors * normal) * winding, cna_Unit(m * tangent),
        cna_TexCoord0, cna_TexCoord1, cna_Color0, cna_Position, world);
#ifdef CNA_OWN_VERTEX
    cna_ChangeVertex(vertex);
#endif

    gl_Position = cna_ViewProjection * vec4(vertex.position, 1.0);
    cna_WorldPosition = vertex.position;
    cna_WorldNormal = vertex.normal;
    cna_WorldTangent = vec4(vertex.tangent, cna_Tangent.w * winding);
    cna_Uvs = vec4(vertex.uv, vertex.uv1);
    cna_VertexColor = vertex.color;
    cna_TintAndWinding = vec4(cna_InstanceRest.rgb, winding);
    cna_Stretch = stretch;
}
#endif
