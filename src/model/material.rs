//! glTF's PBR material and its texture maps.

use std::rc::Rc;

use bytemuck::bytes_of;
use glam::{Vec2, Vec3, Vec4};

use super::image::ImageData;
use crate::error::{Error, Result, ensure};
use crate::graphics::{SamplerState, Texture2D, TextureFilter, digest};

/// The number of maps that `PbrEffect` supports. They come first, in the order of its sampler slots.
pub(crate) const STOCK_MAP_COUNT: usize = 7;

/// The indices of the normal maps in `Material::maps`.
pub(crate) const NORMAL_MAPS: [usize; 2] = [1, 9];

/// A [`Material`] whose textures are still images in memory.
pub type MaterialData = Material<ImageData>;

/// How a material uses the alpha of its base colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Alpha is ignored.
    #[default]
    Opaque,
    /// Alpha testing: pixels below `alpha_cutoff` are discarded, and the others are opaque.
    Mask,
    /// Alpha blending: alpha is the surface's opacity.
    Blend,
    /// Additive blending, scaled by alpha, as for a flame or a force field. The surface casts no shadow.
    Additive,
}

impl AlphaMode {
    /// Whether the mode needs blending.
    pub(crate) fn is_blended(self) -> bool {
        matches!(self, Self::Blend | Self::Additive)
    }
}

/// One texture of a [`Material`], with its sampler and UV transform.
///
/// The UVs are scaled, then rotated, then offset. The texture has straight alpha, so load an image with
/// `TextureAlpha::Straight`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MaterialMap<T = Texture2D> {
    /// The texture, or an [`ImageData`] before upload.
    pub texture: T,
    /// The sampler state; `LINEAR_WRAP` by default.
    pub sampler: SamplerState,
    /// Whether an [`ImageData`] is uploaded with mipmaps; true by default.
    pub mipmaps: bool,
    /// The index of the primitive's UV set to use; 0 by default.
    pub uv_set: usize,
    /// The UV scale; 1 by default.
    pub scale: Vec2,
    /// The UV rotation, in radians; 0 by default.
    pub rotation: f32,
    /// The UV offset; 0 by default.
    pub offset: Vec2,
}

impl<T> MaterialMap<T> {
    /// A map that uses UV set 0 with no transform.
    pub fn new(texture: T) -> Self {
        Self {
            texture,
            sampler: SamplerState::LINEAR_WRAP,
            mipmaps: true,
            uv_set: 0,
            scale: Vec2::ONE,
            rotation: 0.0,
            offset: Vec2::ZERO,
        }
    }

    pub(super) fn with_texture<U>(&self, texture: U) -> MaterialMap<U> {
        let Self { sampler, mipmaps, uv_set, scale, rotation, offset, .. } = *self;
        MaterialMap { texture, sampler, mipmaps, uv_set, scale, rotation, offset }
    }
}

impl MaterialMap {
    /// The sampler state to draw with. It is anisotropic if the texture has mipmaps and a linear magnification filter.
    #[inline]
    pub(crate) fn sampling(&self, max_anisotropy: u32) -> SamplerState {
        use TextureFilter::*;

        let sampler = self.sampler;
        if self.texture.0.is_cut_out.get() {
            // Each mip level preserves alpha coverage, but an average of several levels or taps would fall below
            // the cutoff.
            sampler.with_filter(match sampler.filter {
                Linear | Anisotropic => LinearMipPoint,
                PointMipLinear => Point,
                MinLinearMagPointMipLinear => MinLinearMagPointMipPoint,
                MinPointMagLinearMipLinear => MinPointMagLinearMipPoint,
                other => other,
            })
        } else if max_anisotropy > 1
            && !sampler.filter.magnifies_by_point()
            && self.texture.level_count() > 1
        {
            sampler.with_filter(Anisotropic).with_max_anisotropy(max_anisotropy)
        } else {
            sampler
        }
    }
}

/// The summary of a material that a batch uses to group draws.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MaterialDigest {
    /// Equal for materials with the same values and textures, for as long as those textures are alive.
    pub hash: u64,
    pub is_blended: bool,
    pub blends_both_sides: bool,
}

macro_rules! material {
    (
        switches { $($(#[$switch_doc:meta])* $switch:ident: $switch_type:ty,)+ }
        factors { $($(#[$factor_doc:meta])* $factor:ident: $type:ty = $default:expr,)+ }
        maps { $($(#[$map_doc:meta])* $map:ident,)+ }
    ) => {
        pub(crate) const MAP_COUNT: usize = [$(stringify!($map)),+].len();

        /// A glTF PBR material, including its extensions. Factors are linear, and each map multiplies its factor.
        /// The default is glTF's: a white, rough metal.
        ///
        /// [`ModelBatch`](crate::scene::ModelBatch) supports every field. [`Model::draw`](crate::Model::draw)
        /// ignores clearcoat, sheen, transmission, volume, iridescence and anisotropy.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Material<T = Texture2D> {
            /// The material's name.
            pub name: Option<String>,
            $($(#[$switch_doc])* pub $switch: $switch_type,)+
            $($(#[$factor_doc])* pub $factor: $type,)+
            /// The distance inside the volume after which white light has become `attenuation_color`; infinite by
            /// default.
            pub attenuation_distance: f32,
            $($(#[$map_doc])* pub $map: Option<MaterialMap<T>>,)+
            /// The material's glTF `extras`, as JSON text.
            pub extras: Option<String>,
            /// The error from loading the material, which is reported only if the active scene uses it.
            pub(crate) fault: Option<Error>,
        }

        impl<T> Default for Material<T> {
            fn default() -> Self {
                Self {
                    name: None,
                    $($switch: Default::default(),)+
                    $($factor: $default,)+
                    attenuation_distance: f32::INFINITY,
                    $($map: None,)+
                    extras: None,
                    fault: None,
                }
            }
        }

        impl<T> Material<T> {
            pub(crate) fn maps(&self) -> [Option<&MaterialMap<T>>; MAP_COUNT] {
                [$(self.$map.as_ref()),+]
            }

            /// Copies the material with each texture converted. `convert` receives the map's index.
            pub(super) fn convert<U>(
                &self,
                mut convert: impl FnMut(usize, &MaterialMap<T>) -> Result<U>,
            ) -> Result<Material<U>> {
                let mut positions = 0..;
                let mut next = |map: &Option<MaterialMap<T>>| {
                    let position = positions.next().unwrap_or_default();
                    map.as_ref().map(|map| Ok(map.with_texture(convert(position, map)?))).transpose()
                };
                Ok(Material {
                    name: self.name.clone(),
                    $($switch: self.$switch,)+
                    $($factor: self.$factor,)+
                    attenuation_distance: self.attenuation_distance,
                    $($map: next(&self.$map)?,)+
                    extras: self.extras.clone(),
                    fault: None,
                })
            }

            fn check_factors(&self) -> Result<()> {
                $(
                    let (name, value) = (stringify!($factor), self.$factor);
                    ensure!(value.is_finite(), InvalidArgument, "its {name} of {value} must be finite");
                )+
                Ok(())
            }
        }

        impl Material {
            pub(crate) fn digest(&self) -> MaterialDigest {
                let map = |map: &MaterialMap| {
                    let MaterialMap { uv_set, scale, rotation, offset, .. } = *map;
                    let transform = [scale.x, scale.y, rotation, offset.x, offset.y].map(f32::to_bits);
                    (Rc::as_ptr(&map.texture.0), map.sampler.key(), uv_set, transform)
                };
                let hash = digest((
                    ($(self.$switch,)+),
                    [$(bytes_of(&self.$factor),)+ bytes_of(&self.attenuation_distance)],
                    self.maps().map(|own| own.map(map)),
                ));
                let blends_both_sides = self.double_sided && self.alpha_mode == AlphaMode::Blend;
                MaterialDigest { hash, is_blended: self.alpha_mode.is_blended(), blends_both_sides }
            }
        }
    };
}

material! {
    switches {
        /// How alpha is used; `Opaque` by default.
        alpha_mode: AlphaMode,
        /// Whether back faces are drawn, lit with a flipped normal.
        double_sided: bool,
        /// Whether the base colour is drawn with no lighting.
        unlit: bool,
        /// Whether this is a specular-glossiness material. `base_color` is then the diffuse colour,
        /// `specular_color` the whole reflectance, and the glossiness is 1 − `roughness`, times the
        /// alpha of `specular_color_map`.
        specular_glossiness: bool,
    }
    factors {
        /// The base colour (albedo), with straight alpha; white by default.
        base_color: Vec4 = Vec4::ONE,
        /// The alpha below which [`AlphaMode::Mask`] discards a pixel; 0.5 by default.
        alpha_cutoff: f32 = 0.5,
        /// The metalness, from 0 to 1; 1 by default.
        metallic: f32 = 1.0,
        /// The perceptual roughness, from 0 to 1; 1 by default.
        roughness: f32 = 1.0,
        /// The emitted colour; black by default.
        emissive: Vec3 = Vec3::ZERO,
        /// Multiplies `emissive`; 1 by default.
        emissive_strength: f32 = 1.0,
        /// Scales the X and Y of the normal map; 1 by default.
        normal_scale: f32 = 1.0,
        /// How strongly the occlusion map darkens ambient light; 1 by default.
        occlusion_strength: f32 = 1.0,
        /// The index of refraction; 1.5 by default.
        ior: f32 = 1.5,
        /// Scales a non-metal's specular reflection; 1 by default.
        specular: f32 = 1.0,
        /// Tints a non-metal's reflectance at normal incidence (F0); white by default.
        specular_color: Vec3 = Vec3::ONE,
        /// The strength of the clearcoat layer; 0 by default.
        clearcoat: f32 = 0.0,
        /// The clearcoat's roughness; 0 by default.
        clearcoat_roughness: f32 = 0.0,
        /// Scales the X and Y of the clearcoat's normal map; 1 by default.
        clearcoat_normal_scale: f32 = 1.0,
        /// The colour of the sheen, as at the edges of cloth; black by default.
        sheen_color: Vec3 = Vec3::ZERO,
        /// The sheen's roughness; 0 by default.
        sheen_roughness: f32 = 0.0,
        /// The fraction of light that passes through the surface, as for glass; 0 by default.
        transmission: f32 = 0.0,
        /// The thickness of the volume behind the surface, in the mesh's units. 0, the default, is a thin wall with
        /// no refraction.
        thickness: f32 = 0.0,
        /// The colour of white light after `attenuation_distance` inside the volume; white by default.
        attenuation_color: Vec3 = Vec3::ONE,
        /// The strength of thin-film iridescence, as on a soap bubble; 0 by default.
        iridescence: f32 = 0.0,
        /// The film's index of refraction; 1.3 by default.
        iridescence_ior: f32 = 1.3,
        /// The film's minimum and maximum thickness, in nanometres; 100 and 400 by default. Without a map, the
        /// maximum is used.
        iridescence_thickness: Vec2 = Vec2::new(100.0, 400.0),
        /// How far highlights are stretched along the tangent, from 0 to 1; 0 by default.
        anisotropy: f32 = 0.0,
        /// The counter-clockwise rotation of the anisotropy direction, in radians; 0 by default.
        anisotropy_rotation: f32 = 0.0,
    }
    maps {
        /// The base colour in sRGB, and alpha.
        base_color_map,
        /// The tangent-space normal map, with green up the image. Z is reconstructed for a two-channel format.
        normal_map,
        /// Roughness in the green channel, and metalness in the blue.
        metallic_roughness_map,
        /// Ambient occlusion in the red channel, where 1 is unoccluded.
        occlusion_map,
        /// The emitted colour, in sRGB.
        emissive_map,
        /// The specular strength, in the alpha channel.
        specular_map,
        /// The specular colour, in sRGB.
        specular_color_map,
        /// The clearcoat's strength, in the red channel.
        clearcoat_map,
        /// The clearcoat's roughness, in the green channel.
        clearcoat_roughness_map,
        /// The clearcoat's tangent-space normal map.
        clearcoat_normal_map,
        /// The sheen colour, in sRGB.
        sheen_color_map,
        /// The sheen's roughness, in the alpha channel.
        sheen_roughness_map,
        /// The transmission, in the red channel.
        transmission_map,
        /// The volume's thickness, in the green channel.
        thickness_map,
        /// The iridescence strength, in the red channel.
        iridescence_map,
        /// The film's thickness in the green channel, from the minimum at 0 to the maximum at 1.
        iridescence_thickness_map,
        /// The tangent-space anisotropy direction in red and green, and its strength in blue.
        anisotropy_map,
    }
}

impl<T> Material<T> {
    /// A rough, non-metallic material with a linear base colour. It is alpha-blended if the alpha is below 1.
    pub fn matte(base_color: Vec4) -> Self {
        let alpha_mode = if base_color.w < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        Self { base_color, alpha_mode, metallic: 0.0, ..Self::default() }
    }

    /// The UV set to generate tangents from, if the material needs tangents.
    pub(crate) fn tangent_set(&self) -> Option<usize> {
        let maps = [&self.normal_map, &self.clearcoat_normal_map, &self.anisotropy_map];
        let set = maps.into_iter().flatten().next().map(|map| map.uv_set);
        set.or((self.anisotropy != 0.0).then_some(0)).filter(|_| !self.unlit)
    }

    /// The maps that affect shading, with their indices.
    pub(crate) fn used_maps(&self) -> impl Iterator<Item = (usize, &MaterialMap<T>)> {
        let maps = self.maps().into_iter().take(if self.unlit { 1 } else { MAP_COUNT });
        maps.enumerate().filter_map(|(position, map)| Some((position, map?)))
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.fault.clone().map_or(Ok(()), Err)?;
        self.check_factors()?;
        let Self { ior, attenuation_distance: distance, .. } = *self;
        let emitted = self.emissive * self.emissive_strength;
        ensure!(emitted.is_finite(), InvalidArgument, "its emission of {emitted} must be finite");
        ensure!(ior >= 0.0, InvalidArgument, "its ior of {ior} is negative");
        ensure!(
            distance >= 0.0,
            InvalidArgument,
            "its attenuation_distance of {distance} must be at least 0"
        );
        for (_, MaterialMap { scale, rotation, offset, .. }) in self.used_maps() {
            ensure!(
                scale.is_finite() && rotation.is_finite() && offset.is_finite(),
                InvalidArgument,
                "its texture transform of {scale}, {rotation} and {offset} must be finite"
            );
        }
        Ok(())
    }
}
