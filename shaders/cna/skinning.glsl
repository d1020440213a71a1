// Linear blend skinning with up to 72 bones, four per vertex.
#ifndef CNA_SKINNING
#define CNA_SKINNING

// The top three rows of each bone's matrix.
uniform vec4 cna_Bones[72 * 3];
// 1 for each bone weight that is used, else 0.
uniform vec4 cna_Influences;

// The weighted sum of a vertex's bone matrices. An index is clamped to the last bone.
mat4 cna_Skin(uvec4 indices, vec4 weights) {
    mat3x4 rows = mat3x4(0.0);
    for (int i = 0; i < 4; i++) {
        uint first = 3u * min(indices[i], 71u);
        mat3x4 bone = mat3x4(cna_Bones[first], cna_Bones[first + 1u], cna_Bones[first + 2u]);
        rows += bone * (weights[i] * cna_Influences[i]);
    }
    return mat4(transpose(rows));
}

#endif
