//! Passes LLGL's log and its debug layer's messages to the `log` crate.

use log::Level;

/// Messages that LLGL logs for deliberate calls, or for cases that the binding has validated more precisely.
const EXPECTED: &[&str] = &[
    // The context request; see `system::CONTEXT_VERSION`.
    "cannot create OpenGL core profile with GL version 2.9",
    "invalid version for OpenGL profile",
    "failed to create extended OpenGL profile",
    // The debug layer matches attributes by order and name. OpenGL matches them by location.
    "vertex layout mismatch between shader program and vertex buffer",
    "not all vertex attributes in the shader pipeline are covered",
    // It checks every draw against the first vertex buffer, even a per-instance one.
    "vertex count out of bounds",
    // It expects matrices to be padded, where the OpenGL module reads them packed.
    "cannot set uniforms with data size of",
    // It does not know that a shader may need no vertices, or leave a uniform or a binding unused.
    "no vertex buffer is bound",
    "was not found in shader code reflection",
    "missing descriptor [",
    // It applies other APIs' rules to pipelines and to the sizes of buffer ranges.
    "without a fragment shader",
    "color outputs for PSO without render pass",
    "mismatch between number of color attachments in render pass",
    "does not satisfy minimum alignment",
    // Likewise for queries, logic ops, and the slices of a volume.
    "was not created with 'renderCondition' enabled",
    "outside a stream-output section",
    "logic pixel operations cannot be used",
    "attachment exceeded number of array layers",
    // It counts a query as running from when a deferred buffer records its beginning.
    "in 'QueryResult': result for query with index",
    "query is already busy",
    "query has not started",
    // It counts a whole stride for the last of several indirect draws.
    "Indirect': range out of bounds",
    // OpenGL keeps a target's contents when there is no render pass object.
    "but new render pass does not load its previous content",
    // The scissor that is widened for a copy from the back buffer.
    "x = 0, y = -32768, width = 32768",
    // LLGL's list of formats omits BC1 and sRGB, although the module maps them.
    "cannot create texture with unsupported format",
    // Its size limit is that of a texture with all dimensions equal.
    "texture size exceeded limit",
];

/// `level` is the number of a [`Level`].
pub(super) fn forward_log(level: u8, text: &[u8]) {
    let text = String::from_utf8_lossy(text);
    let level = match level {
        _ if EXPECTED.iter().any(|expected| text.contains(expected)) => Level::Debug,
        1 => Level::Error,
        2 => Level::Warn,
        _ => Level::Info,
    };
    // A logger's panic must not unwind through LLGL. The panic hook has already reported it.
    let _ = std::panic::catch_unwind(|| log::log!(target: "llgl", level, "{}", text.trim_end()));
}
