// Reads a material and its maps into the surface at one pixel.
//
// Each CNA_…_MAP that is defined names one of the samplers below, which maps with the same texture share.
// CNA_ENCODED has a bit for each colour map that the shader must decode from sRGB, and for each normal map that
// lacks Z.

uniform sampler2D cna_Map0, cna_Map1, cna_Map2, cna_Map3, cna_Map4, cna_Map5, cna_Map6, cna_Map7, cna_Map8,
    cna_Map9, cna_Map10, cna_Map11, cna_Map12, cna_Map13, cna_Map14, cna_Map15, cna_Map16;
// Each map's UV transform from `cna_Uvs`, in the order of `Material`'s maps.
uniform vec4 cna_MapU[17];
uniform vec4 cna_MapV[17];
uniform vec2 cna_MapOffset[17];

uniform vec4 cna_BaseColor;
// Metalness, roughness, the normal map's scale, and the occlusion map's strength.
uniform vec4 cna_Finish;
// The emissive colour, and the alpha cutoff.
uniform vec4 cna_EmissiveAndCutoff;
// A non-metal's F0, and its specular weight.
uniform vec4 cna_Specular;
// Its strength, its roughness, and its normal map's scale.
uniform vec3 cna_Clearcoat;
// Its colour and its roughness.
uniform vec4 cna_Sheen;
// The transmission, the thickness, and the index of refraction.
uniform vec3 cna_Transmission;
// Its strength, its index of refraction, and its least and greatest thickness.
uniform vec4 cna_Iridescence;
// The cosine and the sine of its rotation, and its strength.
uniform vec3 cna_Anisotropy;

// -1 where the camera mirrors, else 1.
uniform float cna_ViewWinding;

// docs/scenes.md describes it.
struct cna_Surface {
    vec3 position;
    vec3 toEye;
    float depth;
    vec2 uv;
    vec2 uv1;
    vec4 vertexColor;
    vec3 meshNormal;
    vec3 tangent;
    vec3 bitangent;
    vec3 normal;
    vec4 baseColor;
    float metallic;
    float roughness;
    float occlusion;
    vec3 emissive;
    vec3 reflectance;
    float specular;
    float clearcoat;
    float clearcoatRoughness;
    vec3 clearcoatNormal;
    vec3 sheenColor;
    float sheenRoughness;
    float transmission;
    float thickness;
    float iridescence;
    float iridescenceThickness;
    float anisotropy;
    vec3 anisotropyDirection;
};

vec2 cna_MapUv(int map) {
    return vec2(dot(cna_MapU[map], cna_Uvs), dot(cna_MapV[map], cna_Uvs)) + cna_MapOffset[map];
}

vec4 cna_Texel(sampler2D image, int map) {
    vec4 texel = texture(image, cna_MapUv(map));
    return (CNA_ENCODED >> map & 1) != 0 ? vec4(cna_FromSrgb(texel.rgb), texel.a) : texel;
}

vec3 cna_Bumped(cna_Surface s, sampler2D image, int map, float scale) {
    vec3 bump = 2.0 * texture(image, cna_MapUv(map)).xyz - 1.0;
    if ((CNA_ENCODED >> map & 1) != 0) {
        bump.z = sqrt(max(1.0 - dot(bump.xy, bump.xy), 0.0));
    }
    return cna_Unit((s.tangent * bump.x + s.bitangent * bump.y) * scale + s.meshNormal * bump.z);
}

// 1 on a front face, and -1 on a back one.
float cna_Side() {
    return (gl_FrontFacing ? 1.0 : -1.0) * cna_TintAndWinding.w * cna_ViewWinding;
}

// Sets the mesh's tangent frame, flipped for a visible back face.
void cna_ReadFrame(inout cna_Surface s) {
    vec3 across = dFdx(s.position), down = dFdy(s.position);
    float side = 1.0;
#ifdef CNA_DOUBLE_SIDED
    side = cna_Side();
#endif
#ifdef CNA_FLAT
    vec3 plane = cna_Unit(cross(cna_Unit(across), cna_Unit(down)));
    vec3 normal = faceforward(plane, -s.toEye, plane) * side;
#else
    vec3 normal = cna_Unit(cna_WorldNormal);
#endif
#ifdef CNA_TANGENTS
    vec3 tangent = cna_WorldTangent.xyz;
    float handedness = cna_WorldTangent.w < 0.0 ? -1.0 : 1.0;
#else
    // The directions of increasing U and decreasing V, from screen-space derivatives.
    vec2 uvAcross = dFdx(s.uv), uvDown = dFdy(s.uv);
    float flip = uvAcross.x * uvDown.y < uvDown.x * uvAcross.y ? -1.0 : 1.0;
    vec3 tangent = cna_Unit(across * uvDown.y - down * uvAcross.y) * flip;
    vec3 up = (across * uvDown.x - down * uvAcross.x) * flip;
    float handedness = dot(cross(normal, tangent), up) < 0.0 ? -1.0 : 1.0;
#endif
    tangent = cna_Unit(tangent - normal * dot(normal, tangent));
    s.meshNormal = normal * side;
    s.tangent = tangent * side;
    s.bitangent = cross(normal, tangent) * (handedness * side);
}

cna_Surface cna_ReadSurface() {
    cna_Surface s;
    s.position = cna_WorldPosition;
    s.toEye = cna_ToEye(s.position);
    s.depth = cna_DepthOf(s.position);
    s.uv = cna_Uvs.xy;
    s.uv1 = cna_Uvs.zw;
    s.vertexColor = cna_VertexColor;
    cna_ReadFrame(s);

    s.baseColor = cna_BaseColor * vec4(cna_TintAndWinding.rgb, 1.0);
#if defined(CNA_COLORS) || defined(CNA_OWN_VERTEX)
    s.baseColor *= s.vertexColor;
#endif
#ifdef CNA_BASE_COLOR_MAP
    s.baseColor *= cna_Texel(CNA_BASE_COLOR_MAP, 0);
#endif
    s.normal = s.meshNormal;
#ifdef CNA_NORMAL_MAP
    s.normal = cna_Bumped(s, CNA_NORMAL_MAP, 1, cna_Finish.z);
#endif
    s.metallic = cna_Finish.x;
    s.roughness = cna_Finish.y;
#ifdef CNA_METALLIC_ROUGHNESS_MAP
    vec4 finish = cna_Texel(CNA_METALLIC_ROUGHNESS_MAP, 2);
    s.metallic *= finish.b;
    s.roughness *= finish.g;
#endif
    s.occlusion = 1.0;
#ifdef CNA_OCCLUSION_MAP
    s.occlusion = mix(1.0, cna_Texel(CNA_OCCLUSION_MAP, 3).r, cna_Finish.w);
#endif
    s.emissive = cna_EmissiveAndCutoff.rgb;
#ifdef CNA_EMISSIVE_MAP
    s.emissive *= cna_Texel(CNA_EMISSIVE_MAP, 4).rgb;
#endif

    s.reflectance = cna_Specular.rgb;
    s.specular = cna_Specular.a;
#ifdef CNA_SPECULAR_MAP
    s.specular *= cna_Texel(CNA_SPECULAR_MAP, 5).a;
#endif
#ifdef CNA_SPECULAR_COLOR_MAP
    vec4 specular = cna_Texel(CNA_SPECULAR_COLOR_MAP, 6);
    s.reflectance *= specular.rgb;
#ifdef CNA_GLOSSY
    s.roughness = 1.0 - (1.0 - s.roughness) * specular.a;
#endif
#endif

    s.clearcoat = cna_Clearcoat.x;
#ifdef CNA_CLEARCOAT_MAP
    s.clearcoat *= cna_Texel(CNA_CLEARCOAT_MAP, 7).r;
#endif
    s.clearcoatRoughness = cna_Clearcoat.y;
#ifdef CNA_CLEARCOAT_ROUGHNESS_MAP
    s.clearcoatRoughness *= cna_Texel(CNA_CLEARCOAT_ROUGHNESS_MAP, 8).g;
#endif
    s.clearcoatNormal = s.meshNormal;
#ifdef CNA_CLEARCOAT_NORMAL_MAP
    s.clearcoatNormal = cna_Bumped(s, CNA_CLEARCOAT_NORMAL_MAP, 9, cna_Clearcoat.z);
#endif

    s.sheenColor = cna_Sheen.rgb;
#ifdef CNA_SHEEN_COLOR_MAP
    s.sheenColor *= cna_Texel(CNA_SHEEN_COLOR_MAP, 10).rgb;
#endif
    s.sheenRoughness = cna_Sheen.a;
#ifdef CNA_SHEEN_ROUGHNESS_MAP
    s.sheenRoughness *= cna_Texel(CNA_SHEEN_ROUGHNESS_MAP, 11).a;
#endif

    s.transmission = cna_Transmission.x;
#ifdef CNA_TRANSMISSION_MAP
    s.transmission *= cna_Texel(CNA_TRANSMISSION_MAP, 12).r;
#endif
    s.thickness = cna_Transmission.y;
#ifdef CNA_THICKNESS_MAP
    s.thickness *= cna_Texel(CNA_THICKNESS_MAP, 13).g;
#endif

    s.iridescence = cna_Iridescence.x;
#ifdef CNA_IRIDESCENCE_MAP
    s.iridescence *= cna_Texel(CNA_IRIDESCENCE_MAP, 14).r;
#endif
    s.iridescenceThickness = cna_Iridescence.w;
#ifdef CNA_IRIDESCENCE_THICKNESS_MAP
    float share = cna_Texel(CNA_IRIDESCENCE_THICKNESS_MAP, 15).g;
    s.iridescenceThickness = mix(cna_Iridescence.z, cna_Iridescence.w, share);
#endif

    vec3 grain = vec3(1.0, 0.0, 1.0);
#ifdef CNA_ANISOTROPY_MAP
    grain = cna_Texel(CNA_ANISOTROPY_MAP, 16).rgb * vec3(2.0, 2.0, 1.0) - vec3(1.0, 1.0, 0.0);
#endif
    vec2 turned = cna_Anisotropy.xy * grain.x + vec2(-cna_Anisotropy.y, cna_Anisotropy.x) * grain.y;
    s.anisotropy = cna_Anisotropy.z * grain.z;
    s.anisotropyDirection = cna_Unit(s.tangent * turned.x + s.bitangent * turned.y);
    return s;
}
