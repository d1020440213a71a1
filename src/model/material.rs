//! What a surface is made of.

use std::rc::Rc;

use bytemuck::bytes_of;
use glam::{Vec2, Vec3, Vec4};

use super::image::ImageData;
use crate::error::{Error, Result, ensure};
use crate::graphics::{SamplerState, Texture2D, TextureFilter, digest};

/// How many of the maps a `PbrEffect` has. They come first, in the order of its sampler slots.
pub(crate) const STOCK_MAP_COUNT: usize = 7;

/// The positions of the normal maps among a material's.
pub(crate) const NORMAL_MAPS: [usize; 2] = [1, 9];

/// A [`Material`] whose textures are still images in memory.
pub type MaterialData = Material<ImageData>;

/// What the alpha of the base colour means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// Pixels below the cutoff are left out, and the others are opaque.
    Mask,
    /// How much of what lies behind is covered.
    Blend,
    /// How much of the surface's light is added to what lies behind, as for a flame or a force field. It
    /// casts no shadow.
    Additive,
}

impl AlphaMode {
    /// Whether what lies behind shows through.
    pub(crate) fn is_blended(self) -> bool {
        matches!(self, Self::Blend | Self::Additive)
    }
}

/// One texture of a [`Material`], and how it lies on the surface: the coordinates are scaled, then
/// turned, then moved. Its alpha is straight, so load an image with `TextureAlpha::Straight`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MaterialMap<T = Texture2D> {
    /// The image.
    pub texture: T,
    /// Linear and wrapping by default.
    pub sampler: SamplerState,
    /// Whether an [`ImageData`] is uploaded with mipmaps; true by default.
    pub mipmaps: bool,
    /// Which of a primitive's sets of texture coordinates it takes.
    pub uv_set: usize,
    /// 1 by default.
    pub scale: Vec2,
    /// In radians.
    pub rotation: f32,
    /// 0 by default.
    pub offset: Vec2,
}

impl<T> MaterialMap<T> {
    /// A map that takes the first set of coordinates as they are.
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
    /// Its sampler, made this anisotropic if it has mipmaps and is magnified linearly.
    #[inline]
    pub(crate) fn sampling(&self, max_anisotropy: u32) -> SamplerState {
        use TextureFilter::*;

        let sampler = self.sampler;
        if self.texture.0.is_cut_out.get() {
            // Each level keeps the coverage, but a mean of several levels or taps would sink below the cutoff.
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

/// What a batch needs to know of a material to find its group.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MaterialDigest {
    /// Equal for materials that look the same, for as long as their textures live.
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

        /// glTF's material, with its extensions. Factors are linear, and each map multiplies its
        /// factor. The default is glTF's, a white rough metal.
        ///
        /// [`ModelBatch`](crate::scene::ModelBatch) draws all of it. [`Model::draw`](crate::Model::draw)
        /// leaves out the clearcoat, sheen, transmission, volume, iridescence and anisotropy.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Material<T = Texture2D> {
            /// Its name.
            pub name: Option<String>,
            $($(#[$switch_doc])* pub $switch: $switch_type,)+
            $($(#[$factor_doc])* pub $factor: $type,)+
            /// After this distance inside the volume, white light has become `attenuation_color`.
            /// It is infinite by default.
            pub attenuation_distance: f32,
            $($(#[$map_doc])* pub $map: Option<MaterialMap<T>>,)+
            /// Its own JSON.
            pub extras: Option<String>,
            /// Why it could not be read. That is an error only once a scene shows it.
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

            /// The same material with other textures. `convert` is told each map's position.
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
        /// What alpha means.
        alpha_mode: AlphaMode,
        /// Whether back faces are drawn, and lit as fronts.
        double_sided: bool,
        /// Whether the base colour is shown as it is, with no lighting.
        unlit: bool,
        /// Whether this is a specular-glossiness material. `base_color` is then the diffuse colour,
        /// `specular_color` the whole reflectance, and the glossiness is 1 − `roughness`, times the
        /// alpha of `specular_color_map`.
        specular_glossiness: bool,
    }
    factors {
        /// With straight alpha; white by default.
        base_color: Vec4 = Vec4::ONE,
        /// The least alpha that [`AlphaMode::Mask`] draws; 0.5 by default.
        alpha_cutoff: f32 = 0.5,
        /// From 0 to 1, the default.
        metallic: f32 = 1.0,
        /// From 0 to 1, the default.
        roughness: f32 = 1.0,
        /// The light that it gives off; black by default.
        emissive: Vec3 = Vec3::ZERO,
        /// Multiplies `emissive`; 1 by default.
        emissive_strength: f32 = 1.0,
        /// Scales the normal map's tilt; 1 by default.
        normal_scale: f32 = 1.0,
        /// How far the occlusion map dims ambient light; 1 by default.
        occlusion_strength: f32 = 1.0,
        /// The index of refraction; 1.5 by default.
        ior: f32 = 1.5,
        /// Scales what a non-metal reflects; 1 by default.
        specular: f32 = 1.0,
        /// Tints what a non-metal reflects head on; white by default.
        specular_color: Vec3 = Vec3::ONE,
        /// The strength of a layer of varnish; 0 by default.
        clearcoat: f32 = 0.0,
        /// The varnish's roughness; 0 by default.
        clearcoat_roughness: f32 = 0.0,
        /// Scales the tilt of the varnish's normal map; 1 by default.
        clearcoat_normal_scale: f32 = 1.0,
        /// The glow of cloth at its edges; black by default.
        sheen_color: Vec3 = Vec3::ZERO,
        /// How wide that glow is; 0 by default.
        sheen_roughness: f32 = 0.0,
        /// The share of light that passes through, as for glass; 0 by default.
        transmission: f32 = 0.0,
        /// The depth of the volume behind the surface, in the mesh's units. 0, the default, is a
        /// thin wall that does not bend light.
        thickness: f32 = 0.0,
        /// See `attenuation_distance`; white by default.
        attenuation_color: Vec3 = Vec3::ONE,
        /// The strength of a thin film, as on a soap bubble; 0 by default.
        iridescence: f32 = 0.0,
        /// The film's index of refraction; 1.3 by default.
        iridescence_ior: f32 = 1.3,
        /// The film's least and greatest thickness, in nanometres; 100 and 400 by default. With no
        /// map it has the greatest.
        iridescence_thickness: Vec2 = Vec2::new(100.0, 400.0),
        /// How far highlights are stretched along the tangent, from 0, the default, to 1.
        anisotropy: f32 = 0.0,
        /// Turns that stretch counter-clockwise, in radians.
        anisotropy_rotation: f32 = 0.0,
    }
    maps {
        /// sRGB colour, and alpha.
        base_color_map,
        /// In tangent space, with green up the image. A format of two channels has its Z worked out.
        normal_map,
        /// Green is roughness and blue is metalness.
        metallic_roughness_map,
        /// Red is the share of ambient light that arrives.
        occlusion_map,
        /// sRGB colour.
        emissive_map,
        /// In alpha.
        specular_map,
        /// sRGB colour.
        specular_color_map,
        /// In red.
        clearcoat_map,
        /// In green.
        clearcoat_roughness_map,
        /// In tangent space.
        clearcoat_normal_map,
        /// sRGB colour.
        sheen_color_map,
        /// In alpha.
        sheen_roughness_map,
        /// In red.
        transmission_map,
        /// In green.
        thickness_map,
        /// In red.
        iridescence_map,
        /// Green goes from the least thickness to the greatest.
        iridescence_thickness_map,
        /// Red and green are the direction in tangent space, and blue is the strength.
        anisotropy_map,
    }
}

impl<T> Material<T> {
    /// A rough non-metal of a linear colour. It blends if the alpha is below 1.
    pub fn matte(base_color: Vec4) -> Self {
        let alpha_mode = if base_color.w < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        Self { base_color, alpha_mode, metallic: 0.0, ..Self::default() }
    }

    /// The UV set along which tangents must run, if it needs any.
    pub(crate) fn tangent_set(&self) -> Option<usize> {
        let maps = [&self.normal_map, &self.clearcoat_normal_map, &self.anisotropy_map];
        let set = maps.into_iter().flatten().next().map(|map| map.uv_set);
        set.or((self.anisotropy != 0.0).then_some(0)).filter(|_| !self.unlit)
    }

    /// The maps that count, by their positions.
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
            "its attenuation_distance of {distance} is not 0 or more"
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
