//! What a device offers. One table answers both `supports` and every refusal.

use super::GraphicsDevice;
use crate::descriptor::Format;
use crate::error::{Result, ensure};

/// Which features a device allows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "GraphicsProfile")]
pub enum Profile {
    /// Exactly what C++ CNA's LLGL renderer offers, so that a game runs on both.
    #[default]
    Cna,
    /// All that the device can do.
    Extended,
}

macro_rules! capabilities {
    ($($name:ident, $profile:ident, $text:literal;)+) => {
        /// A feature that [`GraphicsDevice::supports`] reports on. The first 13 are CNA's.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Capability {
            $(
                #[doc = concat!("Allows ", $text, ". From [`Profile::", stringify!($profile), "`].")]
                $name,
            )+
        }

        impl Capability {
            /// Every capability.
            pub const ALL: &[Self] = &[$(Self::$name),+];

            /// The least profile that allows it, and what it is in words.
            const fn row(self) -> (Profile, &'static str) {
                match self {
                    $(Self::$name => (Profile::$profile, $text),)+
                }
            }
        }
    };
}

capabilities! {
    ThreeD, Cna, "vertex and index buffers and the stock effects";
    DepthStencilBuffer, Cna, "depth buffers, with test and write";
    StencilBuffer, Extended, "the stencil test";
    MultiSampleAntiAliasing, Extended, "a multisampled back buffer";
    MultipleRenderTargets, Cna, "two to four render targets at once";
    AnisotropicFiltering, Cna, "anisotropic filtering";
    OcclusionQuery, Cna, "occlusion queries";
    CustomEffects, Cna, "a `ShaderEffect` on a `SpriteBatch`";
    Texture3D, Cna, "upload and readback of volume textures";
    MultiStreamVertexInput, Extended, "more than one vertex stream";
    Instancing, Extended, "instanced draws and per-instance streams";
    WireFrame, Cna, "wireframe fill";
    AdditiveBlending, Cna, "additive blending";
    DepthBias, Extended, "a non-zero depth bias";
    BlendFactor, Extended, "constant blend factors";
    MultiSampleMask, Extended, "a multisample mask";
    CubeSampling, Extended, "cube sampling, and with it `EnvironmentMapEffect`";
    RenderTargetCube, Extended, "cube render targets, and with them cube-face MRT";
    MipMappedMultipleRenderTargets, Extended, "mip-mapped MRT";
    VolumeSampling, Extended, "sampling of volume textures";
    CustomEffects3D, Extended, "a `ShaderEffect` on any geometry";
    SurfaceFormats, Extended, "surface formats other than `Color`";
    CompressedFormats, Extended, "the block-compressed formats";
    DepthSampling, Extended, "depth textures and comparison samplers";
    FloatDepth, Extended, "`DepthFormat::Depth32Float`";
    ModelBatch, Extended, "lit and shadowed scenes";
    BorderAddressing, Extended, "a colour outside a texture's edges";
    DepthClamp, Extended, "drawing with depth clipping off";
    TextureArrays, Extended, "arrays of textures, also as render targets";
    Compute, Extended, "a `ComputeEffect`, and storage buffers";
    Readback, Extended, "reading back without waiting";
    DebugNames, Extended, "groups and names for graphics debuggers";
}

impl GraphicsDevice {
    /// Whether both the profile and the hardware allow a feature. A call that needs one that
    /// they do not is refused with [`Unsupported`](crate::ErrorKind::Unsupported).
    #[doc(alias = "SupportsCapability")]
    pub fn supports(&self, capability: Capability) -> bool {
        self.profile_allows(capability) && self.hardware_has(capability)
    }

    pub(crate) fn require(&self, capability: Capability) -> Result<()> {
        let (profile, text) = capability.row();
        ensure!(
            self.profile_allows(capability),
            Unsupported,
            "Capability::{capability:?} ({text}) is refused under Profile::{:?}; \
             Profile::{profile:?} allows it",
            self.profile()
        );
        ensure!(
            self.hardware_has(capability),
            Unsupported,
            "Capability::{capability:?} ({text}) is not offered by {}",
            self.adapter_name()
        );
        Ok(())
    }

    fn profile_allows(&self, capability: Capability) -> bool {
        self.profile() == Profile::Extended || capability.row().0 == Profile::Cna
    }

    /// What is not measured here is part of OpenGL 4.5, which a device needs to open.
    fn hardware_has(&self, capability: Capability) -> bool {
        let info = self.backlog.driver().info();
        match capability {
            Capability::AnisotropicFiltering => info.max_anisotropy > 1,
            Capability::CompressedFormats => info.has_compressed_formats,
            Capability::MultipleRenderTargets => info.max_color_attachments >= 4,
            Capability::MultiSampleAntiAliasing => {
                !self.backlog.driver().sample_counts(Format::RGBA8UNorm).is_empty()
            }
            _ => true,
        }
    }
}
