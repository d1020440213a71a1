// The transforms from model space to world space, and from world space to clip space.
#ifndef CNA_TRANSFORM
#define CNA_TRANSFORM

uniform mat4 cna_World;
uniform mat4 cna_ViewProjection;
uniform vec3 cna_EyePosition;

// Transforms a normal. The cofactor matrix is the inverse transpose times the determinant, so only the
// determinant's sign must be corrected. The result is not normalised.
vec3 cna_TransformNormal(mat3 m, vec3 normal) {
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return cofactors * normal * (dot(m[0], cofactors[0]) < 0.0 ? -1.0 : 1.0);
}

#endif
