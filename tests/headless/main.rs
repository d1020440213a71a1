//! Headless devices. Each test runs in a process of its own, which on Linux has no display.

#[path = "../common/mod.rs"]
mod common;
#[cfg(target_os = "linux")]
mod egl;

use cna_llgl::glam::uvec2;
use cna_llgl::*;
use common::child::passed_in_child;
use common::{assert_refused, fill};

const OPTIONS: DeviceOptions = DeviceOptions::new(4, 4);

/// Runs `test` in a new process that has no display, with these further variables.
fn alone(
    variables: &[(&str, &str)],
    test: impl FnOnce() -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    // Wine needs its X server for any window.
    let unset = [
        #[cfg(target_os = "linux")]
        "DISPLAY",
        "WAYLAND_DISPLAY",
        "EGL_PLATFORM",
        "CNA_LLGL_DRIVER",
    ]
    .map(|name| (name, ""));
    if passed_in_child(&[&unset, variables].concat()) { Ok(()) } else { test() }
}

fn draws_red(device: &mut GraphicsDevice) -> Result<()> {
    fill(device, 0.0, Color::RED)?;
    assert_eq!(device.back_buffer_data()?, [Color::RED; 16]);
    device.present()
}

#[test]
fn it_draws_on_the_built_in_driver_and_never_waits() -> anyhow::Result<()> {
    alone(&[], || {
        #[cfg(target_os = "linux")]
        assert_refused(GraphicsDevice::hidden(OPTIONS), ErrorKind::Surface, &["headless"]);
        let device = &mut GraphicsDevice::headless(OPTIONS)?;
        assert_eq!((device.driver(), device.renderer()), (DriverKind::BuiltIn, Renderer::OpenGl));
        device.set_vsync(true)?;
        assert!(!device.vsync());
        assert_refused(GraphicsDevice::headless(OPTIONS), ErrorKind::InvalidOperation, &["one"]);
        Ok(draws_red(device)?)
    })
}

#[test]
fn it_resizes_and_letterboxes_and_keeps_its_buffers_when_a_size_is_refused() -> anyhow::Result<()> {
    alone(&[], || {
        let options =
            OPTIONS.with_virtual_size(1, 1).with_profile(Profile::Extended).with_samples(4);
        let options = options.with_presentation_mode(PresentationMode::Letterbox);
        let device = &mut GraphicsDevice::headless(options)?;
        assert!(device.samples() > 1);
        assert_refused(device.resize(16_384, 16_384), ErrorKind::OutOfRange, &["1073741824"]);
        assert_eq!(device.back_buffer_size(), uvec2(4, 4));
        draws_red(device)?;
        device.resize(3, 1)?;
        fill(device, 0.0, Color::BLUE)?;
        assert_eq!(device.back_buffer_data()?, [Color::BLACK, Color::BLUE, Color::BLACK]);
        Ok(())
    })
}

#[test]
fn adapters_are_listed_cards_first_beside_a_live_device_and_each_can_be_chosen()
-> anyhow::Result<()> {
    alone(&[], || {
        let mut device = GraphicsDevice::headless(OPTIONS)?;
        let adapters = GraphicsAdapter::all()?;
        draws_red(&mut device)?;
        assert!(adapters.is_sorted_by_key(GraphicsAdapter::is_software));
        let mut able = adapters.iter().filter(|adapter| adapter.opengl_version() >= (4, 5));
        assert_eq!(Some(device.adapter_name()), able.clone().next().map(GraphicsAdapter::name));
        drop(device);
        able.try_for_each(|adapter| {
            let options = OPTIONS.with_adapter(adapter);
            assert_refused(
                GraphicsDevice::hidden(options),
                ErrorKind::InvalidArgument,
                &["adapter"],
            );
            let device = &mut GraphicsDevice::headless(options)?;
            assert_eq!(device.adapter_name(), adapter.name());
            Ok(draws_red(device)?)
        })
    })
}

#[cfg(all(windows, feature = "llgl"))]
#[test]
fn on_windows_it_runs_on_llgl_too() -> anyhow::Result<()> {
    alone(&[], || {
        let device = &mut GraphicsDevice::headless(OPTIONS.with_driver(DriverKind::Llgl))?;
        assert_eq!(device.driver(), DriverKind::Llgl);
        Ok(draws_red(device)?)
    })
}
