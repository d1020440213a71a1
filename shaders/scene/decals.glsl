// Applies the decals of a pixel's cluster to its surface. `src/scene/decals/list.rs` writes the data.

#ifdef CNA_DECALS
// Premultiplied linear colours, and normals. Each image has a square tile, which no mip level bleeds out of.
uniform sampler2D cna_DecalAtlas;
// The start of the decals in the table, the start of their clusters, and the clusters' depth mapping.
uniform vec4 cna_DecalLists;

// `image` is the tile's position and the image's size, in texels. `at` and its derivatives are in image UVs.
vec4 cna_DecalTexel(vec4 image, vec2 at, vec2 across, vec2 down) {
    float levels = ceil(log2(max(image.z, image.w)) - 1e-4), side = exp2(levels);
    vec2 lengths = vec2(length(across * image.zw), length(down * image.zw));
    vec2 longer = (lengths.x > lengths.y ? across : down) * image.zw;
    // Hardware anisotropic filtering would bleed into other tiles, so take the taps manually.
    float longest = max(lengths.x, lengths.y), taps = clamp(floor(longest / max(min(lengths.x, lengths.y), 1.0) + 0.5), 1.0, 4.0);
    float level = clamp(log2(max(longest / taps, 1.0)), 0.0, levels), margin = 0.5 * exp2(ceil(level));
    vec4 sum = vec4(0.0);
    for (float tap = 0.5; tap < taps; tap++) {
        vec2 texel = clamp(at * image.zw + longer * (tap / taps - 0.5), margin, side - margin);
        sum += textureLod(cna_DecalAtlas, (image.xy + texel) / vec2(textureSize(cna_DecalAtlas, 0)), level);
    }
    return sum / taps;
}

// `across` and `down` are the screen-space derivatives of the position.
void cna_ApplyDecals(inout cna_Surface s, float depth, vec3 across, vec3 down) {
    ivec2 entries = cna_CellEntries(int(cna_DecalLists.y), cna_DecalLists.zw, s.position, depth);
    for (int i = 0; i < entries.y; i++) {
        int first = int(cna_DecalLists.x) + 7 * cna_Entry(entries.x + i);
        // To the box, which runs from -0.5 to 0.5.
        mat3x4 rows = mat3x4(cna_Listed(first), cna_Listed(first + 1), cna_Listed(first + 2));
        vec3 inBox = vec4(s.position, 1.0) * rows;
        if (cna_Largest(abs(inBox)) > 0.5) {
            continue;
        }
        vec4 tint = cna_Listed(first + 3), normals = cna_Listed(first + 5);
        // The roughness and metalness, or -1 to keep the surface's; the emission; and the maximum angle.
        vec4 finish = cna_Listed(first + 6);
        vec3 outwards = cna_Unit(cross(rows[0].xyz, rows[1].xyz));
        outwards *= sign(dot(outwards, rows[2].xyz));
        float angle = acos(clamp(dot(s.meshNormal, outwards), -1.0, 1.0));
        float share = tint.a * clamp(5.0 - 5.0 * angle / finish.w, 0.0, 1.0) * min(10.0 - 20.0 * abs(inBox.z), 1.0);

        mat2x3 toImage = mat2x3(rows[0].xyz, -rows[1].xyz);
        vec2 at = vec2(inBox.x, -inBox.y) + 0.5;
        vec4 paint = cna_DecalTexel(cna_Listed(first + 4), at, across * toImage, down * toImage) * share;
        paint.rgb *= tint.rgb;
        float left = 1.0 - paint.a;
        s.baseColor.rgb = s.baseColor.rgb * left + paint.rgb;
        s.emissive = s.emissive * left + paint.rgb * finish.z;
        s.transmission *= left;
        s.roughness = mix(s.roughness, finish.x, finish.x < 0.0 ? 0.0 : paint.a);
        s.metallic = mix(s.metallic, finish.y, finish.y < 0.0 ? 0.0 : paint.a);
        if (normals.z > 0.0) {
            vec3 bump = 2.0 * cna_DecalTexel(normals, at, across * toImage, down * toImage).xyz - 1.0;
            vec3 right = cna_Unit(rows[0].xyz - s.meshNormal * dot(s.meshNormal, rows[0].xyz));
            vec3 up = cross(s.meshNormal, right);
            up *= sign(dot(up, rows[1].xyz));
            s.normal = cna_Unit(mix(s.normal, cna_Unit(mat3(right, up, s.meshNormal) * bump), paint.a));
        }
    }
}
#endif
