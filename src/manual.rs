//! Makes doctests of the manual's snippets. Those that use the egui crate or the 2D crate are in that crate.

macro_rules! pages {
    ($($(#[$meta:meta])* $name:ident: $path:literal,)+) => {
        $(
            $(#[$meta])*
            #[doc = include_str!(concat!("../", $path))]
            mod $name {}
        )+
    };
}

pages! {
    readme: "README.md",
    changelog: "CHANGELOG.md",
    architecture: "docs/architecture.md",
    assets: "docs/assets.md",
    #[cfg(feature = "audio")]
    audio: "docs/audio.md",
    capabilities: "docs/capabilities.md",
    compiled_effects: "docs/compiled-effects.md",
    compute: "docs/compute.md",
    contributing: "docs/contributing.md",
    game: "docs/game.md",
    headless: "docs/headless.md",
    images: "docs/images.md",
    #[cfg(feature = "gamepad")]
    input: "docs/input.md",
    llgl: "docs/llgl.md",
    llgl_internals: "docs/llgl-internals.md",
    models: "docs/models.md",
    parity: "docs/parity.md",
    particles_and_decals: "docs/particles-and-decals.md",
    performance: "docs/performance.md",
    porting: "docs/porting.md",
    scenes: "docs/scenes.md",
    shaders: "docs/shaders.md",
    shapes: "docs/shapes.md",
    shipping: "docs/shipping.md",
    text: "docs/text.md",
    windows: "docs/windows.md",
    xna_content: "docs/xna-content.md",
    guide_3d: "docs/guides/3d.md",
    guide_own_window: "docs/guides/own-window.md",
    guide_render_targets: "docs/guides/render-targets.md",
    guide_sprites: "docs/guides/sprites.md",
    guide_xna_port: "docs/guides/xna-port.md",
}
