// An ambient light and three directional lights. A disabled light is black.
#ifndef CNA_LIGHTING
#define CNA_LIGHTING

uniform vec3 cna_AmbientLightColor;
// Unit vectors from the surface towards each light.
uniform vec3 cna_ToLight[3];
uniform vec3 cna_LightDiffuseColor[3];
uniform vec3 cna_LightSpecularColor[3];

// The Lambertian diffuse light, including ambient. The normal must be of unit length.
vec3 cna_DiffuseLight(vec3 normal) {
    vec3 sum = cna_AmbientLightColor;
    for (int i = 0; i < 3; i++) {
        sum += cna_LightDiffuseColor[i] * max(dot(normal, cna_ToLight[i]), 0.0);
    }
    return sum;
}

// A stock effect sorts the lights with a specular colour first, and defines their count.
#if defined(CNA_HIGHLIGHTS_0)
const int cna_Highlights = 0;
#elif defined(CNA_HIGHLIGHTS_1)
const int cna_Highlights = 1;
#elif defined(CNA_HIGHLIGHTS_2)
const int cna_Highlights = 2;
#else
const int cna_Highlights = 3;
#endif

// Blinn-Phong specular light, from the lights that the surface faces. Both vectors must be of unit length.
vec3 cna_SpecularLight(vec3 normal, vec3 toEye, float power) {
    vec3 sum = vec3(0.0);
    for (int i = 0; i < cna_Highlights; i++) {
        // The lower bounds keep the half vector defined when eye and light are opposite, and keep pow defined.
        vec3 halfway = toEye + cna_ToLight[i];
        float alignment = max(1e-30, dot(normal, halfway) * inversesqrt(max(dot(halfway, halfway), 1e-30)));
        float faces = step(0.0, dot(normal, cna_ToLight[i]));
        sum += cna_LightSpecularColor[i] * (faces * pow(alignment, power));
    }
    return sum;
}

#endif
