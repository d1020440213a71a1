//! `BasicEffect` and `SkinnedEffect`, which share a shader.

use std::rc::Rc;

use glam::{Mat4, Vec3};

use super::shared::{Lighting, WeightsPerVertex, put_bones};
use super::stock::{Define, Name, Shader, Variant};
use crate::error::Result;
use crate::graphics::{Apply, GraphicsDevice, Inputs, Parameters, Placement, Program, Texture2D};

/// Declares an effect with `BasicEffect`'s material fields and the drawing code for them.
macro_rules! with_material {
    ($(#[$meta:meta])* $name:ident { $($fields:tt)+ }) => {
        stock_effect! {
            $(#[$meta])*
            $name, Basic {
                separate {
                    /// The diffuse colour; white by default.
                    diffuse_color: Vec3 = Vec3::ONE,
                    /// The opacity, from 0 to 1; 1 by default. The output has premultiplied alpha.
                    alpha: f32 = 1.0,
                    $($fields)+
                }
                material {
                    /// The emissive colour, which is added regardless of the lights; black by default.
                    emissive_color: Vec3 = Vec3::ZERO,
                    /// The colour of specular highlights; white by default.
                    specular_color: Vec3 = Vec3::ONE,
                    /// The specular exponent; 16 by default. A higher value makes a smaller highlight.
                    specular_power: f32 = 16.0,
                    /// The texture, sampled with sampler slot 0 and texture coordinate 0; `None` by default.
                    texture: Option<Texture2D> = None,
                    /// Whether vertex colour 0 multiplies the result; off by default.
                    vertex_color_enabled: bool = false,
                    /// Whether lighting is per pixel instead of per vertex. It is on by default as in CNA,
                    /// whereas XNA's default is off.
                    prefer_per_pixel_lighting: bool = true,
                }
            }
        }

        impl $name {
            #[inline(always)]
            fn variant(&self, lighting: Option<&Lighting>) -> Variant {
                // Specular is most of the cost of lighting, so lights with a black specular colour skip it.
                let lights = lighting.iter().flat_map(|lighting| &lighting.lights);
                let shiny = self.specular_color != Vec3::ZERO;
                let highlights = lights.filter(|light| shiny && light.has_highlight()).count();
                let lit = lighting.is_some();
                Variant::of(Shader::Basic)
                    .with(Define::CNA_HIGHLIGHTS_0, highlights == 0)
                    .with(Define::CNA_HIGHLIGHTS_1, highlights == 1)
                    .with(Define::CNA_HIGHLIGHTS_2, highlights == 2)
                    .with(Define::TEXTURE, self.texture.is_some())
                    .sampling(self.texture.as_ref())
                    .with(Define::VERTEX_COLOR, self.vertex_color_enabled)
                    .with(Define::FOG, self.fog.is_some())
                    .with(Define::PIXEL_LIGHT, lit && self.prefer_per_pixel_lighting)
                    .with(Define::VERTEX_LIGHT, lit && !self.prefer_per_pixel_lighting)
            }

            #[inline(always)]
            fn apply_material(&self, parameters: &mut Parameters<'_>) -> Result<()> {
                self.apply_fields(parameters, |parameters| {
                    parameters.set(Name::EmissiveColor, &[self.emissive_color])?;
                    parameters.set(Name::SpecularColor, &[self.specular_color])?;
                    parameters.set(Name::SpecularPower, &[self.specular_power])
                })?;
                parameters.sample(Name::Texture, self.texture.as_ref().map(|t| &*t.0), 0)
            }
        }
    };
}

with_material! {
    /// XNA's general-purpose effect, with an optional texture, vertex colours, three directional lights and fog.
    ///
    /// ```
    /// use cna_llgl::glam::{Vec3, camera::rh, vec3};
    /// use cna_llgl::{BasicEffect, Lighting};
    ///
    /// let mut effect = BasicEffect::default();
    /// effect.view = rh::view::look_at_mat4(vec3(0.0, 2.0, 5.0), Vec3::ZERO, Vec3::Y);
    /// effect.projection = rh::proj::directx::perspective(1.0, 16.0 / 9.0, 0.1, 100.0);
    /// effect.lighting = Some(Lighting::DEFAULT);
    /// ```
    BasicEffect {
        /// The lights, or `None`, the default, for unlit drawing. Lighting needs vertex normals.
        lighting: Option<Lighting> = None,
    }
}

impl Apply for BasicEffect {
    fn program(&self, device: &mut GraphicsDevice, inputs: Inputs) -> Result<Rc<Program>> {
        self.variant(self.lighting.as_ref()).placed_program(device, inputs)
    }

    fn apply(&self, parameters: &mut Parameters<'_>) -> Result<()> {
        self.apply_material(parameters)?;
        let lighting = self.lighting.as_ref();
        lighting.map_or(Ok(()), |lighting| lighting.apply(parameters, Lighting::highlights_first))
    }

    fn placement_alone(&self, program: &Program) -> Option<Placement> {
        self.placement_if_unchanged(program, self.lighting.as_ref())
    }
}

with_material! {
    /// A lit [`BasicEffect`] with GPU skinning. The vertices need normals, blend weights and blend indices.
    SkinnedEffect {
        /// The lights; [`Lighting::DEFAULT`] by default.
        lighting: Lighting = Lighting::DEFAULT,
        /// The bone matrices, at most [`MAX_BONES`](crate::MAX_BONES), applied before `world`. Bones that are
        /// not in the list are the identity.
        bones: Vec<Mat4> = Vec::new(),
        /// How many bones influence each vertex; four by default.
        weights_per_vertex: WeightsPerVertex = WeightsPerVertex::Four,
    }
}

impl Apply for SkinnedEffect {
    fn program(&self, device: &mut GraphicsDevice, inputs: Inputs) -> Result<Rc<Program>> {
        self.variant(Some(&self.lighting))
            .with(Define::SKINNED, true)
            .placed_program(device, inputs)
    }

    fn apply(&self, parameters: &mut Parameters<'_>) -> Result<()> {
        self.apply_material(parameters)?;
        self.lighting.apply(parameters, Lighting::highlights_first)?;
        put_bones(parameters, &self.bones, self.weights_per_vertex)
    }
}
