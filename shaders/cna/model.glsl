// Morph targets and skinning for the vertices of a Model. Include it in a vertex shader.
#ifndef CNA_MODEL
#define CNA_MODEL

// From the start of the part's pose: three rows for each bone, then the morph weights, four to a texel.
#ifndef CNA_HAS_MODEL_POSE
uniform sampler2D cna_ModelPose;
#endif
// For each vertex: its bones after the first four, as two pairs of index and weight to a texel. Then, for each
// morph target that moves it, a texel with the position delta and the target's index, and optionally one each
// for the normal, the tangent, both UVs and the colour.
uniform sampler2D cna_ModelData;
// The pose's first texel, its bone count, and the number of texels per vertex for one morph target.
uniform vec3 cna_ModelLayout;

layout(location = 4) in vec4 cna_ModelWeights;
layout(location = 5) in uvec4 cna_ModelBonesLow;
layout(location = 8) in uvec4 cna_ModelBonesHigh;
// The column and row where the vertex's data starts, its count of bone texels, and its count of morph targets.
layout(location = 9) in ivec4 cna_ModelRecord;

// A part with no morphs and at most four bones a vertex has no data, and its loops are compiled out.
#ifdef CNA_NO_MODEL_DATA
#define CNA_MODEL_RECORD ivec4(0)
#else
#define CNA_MODEL_RECORD cna_ModelRecord
#endif

#ifndef CNA_POSE_START
#define CNA_POSE_START int(cna_ModelLayout.x)
#endif

vec4 cna_Fetch(sampler2D list, int index) {
    return texelFetch(list, ivec2(index & 4095, index >> 12), 0);
}

mat3x4 cna_ModelBone(int bone) {
    int first = CNA_POSE_START + 3 * bone;
    return mat3x4(cna_Fetch(cna_ModelPose, first), cna_Fetch(cna_ModelPose, first + 1),
                  cna_Fetch(cna_ModelPose, first + 2));
}

// The weighted sum of the vertex's bone matrices, or the identity for a part with no skin.
mat4 cna_ModelSkin() {
    if (cna_ModelLayout.y == 0.0) {
        return mat4(1.0);
    }
    ivec4 bones = ivec4(cna_ModelBonesLow + 256u * cna_ModelBonesHigh);
    mat3x4 rows = mat3x4(0.0);
    for (int i = 0; i < 4; i++) {
        rows += cna_ModelBone(bones[i]) * cna_ModelWeights[i];
    }
    int record = CNA_MODEL_RECORD.x + (CNA_MODEL_RECORD.y << 12);
    for (int i = 0; i < CNA_MODEL_RECORD.z; i++) {
        vec4 pairs = cna_Fetch(cna_ModelData, record + i);
        rows += cna_ModelBone(int(pairs.x)) * pairs.y + cna_ModelBone(int(pairs.z)) * pairs.w;
    }
    return mat4(transpose(rows));
}

// Applies the morph targets, which come before skinning.
void cna_ModelMorph(inout vec3 position, inout vec3 normal, inout vec3 tangent) {
    int stride = int(cna_ModelLayout.z);
    int weights = CNA_POSE_START + 3 * int(cna_ModelLayout.y);
    int record = CNA_MODEL_RECORD.x + (CNA_MODEL_RECORD.y << 12) + CNA_MODEL_RECORD.z;
    for (int left = CNA_MODEL_RECORD.w & 0xFFFF; left > 0; left--, record += stride) {
        vec4 offset = cna_Fetch(cna_ModelData, record);
        int target = int(offset.w);
        float weight = cna_Fetch(cna_ModelPose, weights + (target >> 2))[target & 3];
        position += offset.xyz * weight;
        if (weight != 0.0 && stride > 1) {
            normal += cna_Fetch(cna_ModelData, record + 1).xyz * weight;
            if (stride > 2) {
                tangent += cna_Fetch(cna_ModelData, record + 2).xyz * weight;
            }
        }
    }
}

// The weighted sum of one texel of each target that moves the vertex.
vec4 cna_ModelMorphed(int texel) {
    int stride = int(cna_ModelLayout.z);
    int weights = CNA_POSE_START + 3 * int(cna_ModelLayout.y);
    int record = CNA_MODEL_RECORD.x + (CNA_MODEL_RECORD.y << 12) + CNA_MODEL_RECORD.z;
    vec4 sum = vec4(0.0);
    for (int left = stride > texel ? CNA_MODEL_RECORD.w & 0xFFFF : 0; left > 0; left--, record += stride) {
        int target = int(cna_Fetch(cna_ModelData, record).w);
        sum += cna_Fetch(cna_ModelData, record + texel) * cna_Fetch(cna_ModelPose, weights + (target >> 2))[target & 3];
    }
    return sum;
}

// Morphs a texture coordinate. `set` is 0 for cna_TexCoord0 and 1 for cna_TexCoord1.
vec2 cna_PosedUv(vec2 uv, int set) {
    vec4 offsets = cna_ModelMorphed(3);
    return uv + (set == 0 ? offsets.xy : offsets.zw);
}

vec4 cna_PosedColor(vec4 color) {
    return cna_ModelLayout.z > 4.0 ? clamp(color + cna_ModelMorphed(4), 0.0, 1.0) : color;
}

// Morphs and skins a vertex, which is then ready for cna_World. The normal and the tangent are not normalised.
void cna_PoseVertex(inout vec3 position, inout vec3 normal, inout vec3 tangent) {
    cna_ModelMorph(position, normal, tangent);
    mat4 skin = cna_ModelSkin();
    position = (skin * vec4(position, 1.0)).xyz;
    mat3 m = mat3(skin);
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    normal = cofactors * normal * (determinant(m) < 0.0 ? -1.0 : 1.0);
    tangent = m * tangent;
}

vec3 cna_PosedPosition(vec3 position) {
    vec3 normal = vec3(0.0), tangent = vec3(0.0);
    cna_PoseVertex(position, normal, tangent);
    return position;
}

#endif
