//! Any bytes are read as an XNB or DDS file, or refused.

#![no_main]

use cna_llgl::content::{TextureData, Xnb, XnbReaders};

/// The library turns lzxd's assertions into errors. Any other panic is a finding.
fn abort_on_our_panics() {
    let abort = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|place| place.file().contains("/lzxd-")) {
            abort(panic);
        }
    }));
}

libfuzzer_sys::fuzz_target!(init: abort_on_our_panics(), |bytes: &[u8]| {
    let file = Xnb::from_bytes(bytes, &XnbReaders::new());
    let texture = match &file {
        Ok(file) => file.asset().get(),
        Err(_) => TextureData::from_bytes(bytes),
    };
    if let Ok(texture) = texture {
        _ = texture.colors(texture.layer_count() - 1, texture.level_count() - 1);
    }
    if let Ok(data) = file.and_then(|file| file.to_model_data(|_| Ok(None))) {
        _ = data.triangles();
    }
});
