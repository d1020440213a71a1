//! Profiles and capabilities. One table drives both `supports` and the `Unsupported` errors.

use super::GraphicsDevice;
use crate::descriptor::Format;
use crate::error::{Result, ensure};

/// The set of features that a device allows. Choose it with
/// [`DeviceOptions::with_profile`](crate::DeviceOptions::with_profile).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "GraphicsProfile")]
pub enum Profile {
    /// Only what C++ CNA's LLGL renderer supports, so that a game runs on both. Among other things it excludes
    /// stencil, instancing, float formats and `ModelBatch`; each [`Capability`] names the profile that it needs.
    #[default]
    Cna,
    /// Every feature that the hardware supports.
    Extended,
}

macro_rules! capabilities {
    ($($name:ident, $profile:ident, $text:literal;)+) => {
        /// An optional feature, which [`GraphicsDevice::supports`] reports on. The first 13 are C++ CNA's.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Capability {
            $(
                #[doc = concat!("Allows ", $text, ". Needs at least [`Profile::", stringify!($profile), "`].")]
                $name,
            )+
        }

        impl Capability {
            /// Every capability.
            pub const ALL: &[Self] = &[$(Self::$name),+];

            /// The lowest profile that allows the capability, and its description.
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
    MultipleRenderTargets, Cna, "two to four simultaneous render targets (MRT)";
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
    BorderAddressing, Extended, "a border colour outside a texture's edges";
    DepthClamp, Extended, "depth clamping in place of depth clipping";
    TextureArrays, Extended, "texture arrays, also as render targets";
    Compute, Extended, "a `ComputeEffect`, and storage buffers";
    Readback, Extended, "asynchronous readback";
    DebugNames, Extended, "debug groups and object labels for graphics debuggers";
}

impl GraphicsDevice {
    /// Whether both the profile and the hardware support a capability. A call that needs an unsupported one returns
    /// [`Unsupported`](crate::ErrorKind::Unsupported).
    #[doc(alias = "SupportsCapability")]
    pub fn supports(&self, capability: Capability) -> bool {
        self.profile_allows(capability) && self.hardware_has(capability)
    }

    pub(crate) fn require(&self, capability: Capability) -> Result<()> {
        let (profile, text) = capability.row();
        ensure!(
            self.profile_allows(capability),
            Unsupported,
            "Capability::{capability:?} ({text}) is not available in Profile::{:?}; \
             Profile::{profile:?} allows it",
            self.profile()
        );
        ensure!(
            self.hardware_has(capability),
            Unsupported,
            "Capability::{capability:?} ({text}) is not supported by {}",
            self.adapter_name()
        );
        Ok(())
    }

    fn profile_allows(&self, capability: Capability) -> bool {
        self.profile() == Profile::Extended || capability.row().0 == Profile::Cna
    }

    /// Capabilities that are not queried here are core in OpenGL 4.5, which every device has.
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
