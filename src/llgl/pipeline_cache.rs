//! Pipeline caches.

use std::cell::OnceCell;
use std::rc::Rc;

use super::object::Object;
use super::stages::Stages;
use super::{RenderSystem, ffi};
use crate::error::{Result, ensure};

/// LLGL's blob starts with three words: the offset of a second program, and the first one's format and length.
const HEADER_BYTES: usize = 12;

handle! {
    /// A cache of one OpenGL program binary, which avoids linking it again.
    ///
    /// An empty cache is filled when a pipeline created with it links its shaders. No linking happens while another
    /// pipeline with the same [`Shader`](super::Shader) handles is alive.
    PipelineCache(PipelineCacheData)
}

pub(super) struct PipelineCacheData {
    pub object: Object<ffi::PipelineCache>,
    /// The fingerprint of the shaders that it has been used with.
    shaders: OnceCell<Vec<u64>>,
}

impl RenderSystem {
    /// Creates an empty pipeline cache.
    ///
    /// # Errors
    ///
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if the device has no pipeline caching.
    pub fn create_pipeline_cache(&self) -> Result<PipelineCache> {
        // SAFETY: there is no binary to trust.
        unsafe { self.create_pipeline_cache_from_blob(&[]) }
    }

    /// Creates a pipeline cache from a saved [`blob`](PipelineCache::blob).
    ///
    /// If the OpenGL driver has changed since, the shaders are linked as usual and the cache is filled again.
    ///
    /// # Safety
    ///
    /// `blob` must be unmodified, and the cache must be used only with shaders whose descriptors equal those that
    /// filled it. The binary is GPU code, and replaces the shaders.
    ///
    /// # Errors
    ///
    /// As for [`create_pipeline_cache`](Self::create_pipeline_cache), and
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the blob's length does not match its header.
    pub unsafe fn create_pipeline_cache_from_blob(&self, blob: &[u8]) -> Result<PipelineCache> {
        let context = &self.0;
        let offered = context.ready()?.caps.features.has_pipeline_caching;
        ensure!(offered, Unsupported, "the device has no pipeline caching");
        let is_whole = |(header, binary): (&[u8; HEADER_BYTES], &[u8])| {
            let [second, _, length]: [i32; 3] = bytemuck::cast(*header);
            second == 0 && usize::try_from(length) == Ok(binary.len())
        };
        ensure!(
            blob.is_empty() || blob.split_first_chunk().is_some_and(is_whole),
            InvalidArgument,
            "these {} bytes are not the whole blob of a pipeline cache",
            blob.len()
        );
        // SAFETY: the blob holds all that its header states, LLGL copies it, and the cache is new.
        let object = unsafe {
            let created = ffi::create_pipeline_cache(context.raw(), blob);
            Object::adopt(
                context,
                created,
                ffi::release_pipeline_cache,
                "creating a pipeline cache",
            )
        }?;
        Ok(PipelineCache(Rc::new(PipelineCacheData { object, shaders: OnceCell::new() })))
    }
}

impl PipelineCache {
    /// The cache's contents, to save for a later run. It is empty until the cache has been filled.
    pub fn blob(&self) -> Vec<u8> {
        // SAFETY: the cache is alive.
        unsafe { ffi::pipeline_cache_blob(self.0.object.raw()) }
    }

    /// LLGL would use the cached program even with different shaders.
    pub(super) fn check_shaders(&self, stages: &Stages) -> Result<()> {
        ensure!(
            self.0.shaders.get().is_none_or(|held| *held == stages.fingerprint()),
            InvalidArgument,
            "the pipeline cache contains the program of other shaders"
        );
        Ok(())
    }

    pub(super) fn note_shaders(&self, stages: &Stages) {
        self.0.shaders.get_or_init(|| stages.fingerprint());
    }
}
