//! The stock effects and custom effects.

/// Declares a stock effect for a shader, with the three matrices, the fog, and further fields with their defaults.
///
/// The `material` fields make up the fingerprint of [`UniformGroup::Material`](crate::graphics::UniformGroup).
/// The `separate` ones reach the program another way: in the `Placement`, in the lights' uniform group, or in
/// every draw.
macro_rules! stock_effect {
    ($(#[$meta:meta])* $name:ident, $shader:ident {
        separate { $($(#[$other_doc:meta])* $other:ident: $other_type:ty = $other_default:expr,)+ }
        material { $($(#[$doc:meta])* $field:ident: $type:ty = $default:expr,)+ }
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            /// The world matrix, from model space to world space; the identity by default.
            pub world: glam::Mat4,
            /// The view matrix, from world space to view space, where the camera looks down −Z; the identity by
            /// default.
            pub view: glam::Mat4,
            /// The projection matrix, from view space to clip space with depth from 0 to 1; the identity by
            /// default. Create it with `glam::camera::rh::proj::directx`.
            pub projection: glam::Mat4,
            /// The fog, or `None`, the default, for no fog.
            pub fog: Option<$crate::Fog>,
            $($(#[$other_doc])* pub $other: $other_type,)+
            $($(#[$doc])* pub $field: $type,)+
        }

        impl Default for $name {
            fn default() -> Self {
                let identity = glam::Mat4::IDENTITY;
                Self {
                    world: identity,
                    view: identity,
                    projection: identity,
                    fog: None,
                    $($other: $other_default,)+
                    $($field: $default,)+
                }
            }
        }

        impl $name {
            /// Sets the placement, the camera and the fog. If a material field has changed, it calls `material`
            /// to set those uniforms.
            #[inline(always)]
            fn apply_fields(
                &self,
                parameters: &mut $crate::graphics::Parameters<'_>,
                material: impl FnOnce(&mut $crate::graphics::Parameters<'_>) -> $crate::Result<()>,
            ) -> $crate::Result<()> {
                parameters.place(self.placement())?;
                self.camera().apply(parameters)?;
                parameters.set_group($crate::graphics::UniformGroup::Material, self, material)
            }

            #[inline(always)]
            fn placement(&self) -> $crate::graphics::Placement {
                $crate::graphics::Placement::new(self.world, self.diffuse_color, self.alpha)
            }

            #[inline(always)]
            fn camera(&self) -> super::shared::Camera<'_> {
                super::shared::Camera { view: &self.view, projection: &self.projection, fog: &self.fog }
            }

            /// The placement, if `program`'s uniforms already match the other fields and `lighting`.
            #[inline(always)]
            #[allow(dead_code, reason = "the skinned effect does not call it")]
            fn placement_if_unchanged(
                &self,
                program: &$crate::graphics::Program,
                lighting: Option<&$crate::effects::Lighting>,
            ) -> Option<$crate::graphics::Placement> {
                use $crate::graphics::UniformGroup;
                let held = program.holds(UniformGroup::Material, self)
                    && program.holds(UniformGroup::Camera, &self.camera())
                    && match lighting {
                        Some(lighting) => program.holds(UniformGroup::Lights, lighting),
                        None => !program.has_applied(UniformGroup::Lights),
                    };
                held.then(|| self.placement())
            }
        }

        /// Fingerprints the material fields.
        impl $crate::graphics::Fingerprinted for $name {
            #[inline(always)]
            fn write_to(&self, writer: &mut $crate::graphics::FingerprintWriter<'_>) {
                (super::stock::Shader::$shader as u8).write_to(writer);
                $(self.$field.write_to(writer);)+
            }
        }

        impl $crate::Effect for $name {}
    };
}

mod alpha_test;
mod any_stock;
mod basic;
#[cfg(feature = "content")]
mod compiled;
mod custom;
mod dual_texture;
mod environment_map;
pub(crate) mod glsl;
mod pbr;
#[cfg(feature = "gltf")]
mod posed;
mod shared;
pub(crate) mod stock;

pub use alpha_test::AlphaTestEffect;
pub use any_stock::StockEffect;
pub use basic::{BasicEffect, SkinnedEffect};
#[cfg(feature = "content")]
pub(crate) use compiled::PassSelection;
#[cfg(feature = "content")]
pub use compiled::{
    CompiledEffect, CompiledEffectData, EffectAnnotation, EffectParameter, EffectParameterClass,
    EffectParameterType, EffectPass, EffectTechnique,
};
pub(crate) use custom::SpriteInputs;
pub use custom::{ComputeEffect, ShaderEffect, UniformValue};
#[cfg(feature = "gltf")]
pub(crate) use custom::{DrawValues, ShaderParameters, ShaderVariant};
pub use dual_texture::DualTextureEffect;
pub use environment_map::EnvironmentMapEffect;
pub use pbr::{PbrEffect, PbrMap, SkinnedPbrEffect};
#[cfg(feature = "gltf")]
pub(crate) use posed::PosedEffect;
pub use shared::{DirectionalLight, Fog, Lighting, MAX_BONES, WeightsPerVertex};
