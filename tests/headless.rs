//! Devices with no X server. Each test runs in a process of its own, with no display.

mod common;

use cna_llgl::glam::uvec2;
use cna_llgl::*;
use common::child::passed_in_child;
use common::{assert_refused, fill};
use glow::HasContext;
use khronos_egl as egl;

const OPTIONS: DeviceOptions = DeviceOptions::new(4, 4);

/// Runs `test` in a new process that has no display, with these further variables.
fn alone(
    variables: &[(&str, &str)],
    test: impl FnOnce() -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let unset =
        ["DISPLAY", "WAYLAND_DISPLAY", "EGL_PLATFORM", "CNA_LLGL_DRIVER"].map(|name| (name, ""));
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

#[test]
fn asking_for_llgl_is_an_error_that_gives_the_reason() -> anyhow::Result<()> {
    alone(&[("CNA_LLGL_DRIVER", "llgl")], || {
        let by_option = OPTIONS.with_driver(DriverKind::Llgl);
        for (options, source) in [(OPTIONS, "CNA_LLGL_DRIVER"), (by_option, "with_driver")] {
            let outcome = GraphicsDevice::headless(options);
            assert_refused(outcome, ErrorKind::Unsupported, &[source, "X server"]);
        }
        Ok(draws_red(&mut GraphicsDevice::headless(OPTIONS.with_driver(DriverKind::BuiltIn))?)?)
    })
}

#[test]
fn an_egl_with_no_driver_is_an_error_that_names_the_packages() -> anyhow::Result<()> {
    alone(&[("__EGL_VENDOR_LIBRARY_FILENAMES", "/dev/null")], || {
        assert_refused(
            GraphicsDevice::headless(OPTIONS),
            ErrorKind::Unsupported,
            &["libegl-mesa0"],
        );
        Ok(())
    })
}

#[test]
fn no_egl_is_an_error_that_names_the_packages() -> anyhow::Result<()> {
    // The loader stops at a file of the right name that is no library.
    let folder = concat!(env!("CARGO_TARGET_TMPDIR"), "/no-egl");
    std::fs::create_dir_all(folder)?;
    for name in ["libEGL.so.1", "libEGL.so"] {
        std::fs::write(format!("{folder}/{name}"), "")?;
    }
    alone(&[("LD_LIBRARY_PATH", folder)], || {
        assert_refused(GraphicsDevice::headless(OPTIONS), ErrorKind::Unsupported, &["libegl1"]);
        assert_refused(GraphicsAdapter::all(), ErrorKind::Unsupported, &["libegl1"]);
        Ok(())
    })
}

#[test]
fn an_old_opengl_is_named_with_its_adapter() -> anyhow::Result<()> {
    alone(&[("MESA_GL_VERSION_OVERRIDE", "3.3COMPAT")], || {
        let adapters = GraphicsAdapter::all()?;
        let software = adapters.last().expect("Mesa should be installed");
        assert_eq!(software.opengl_version(), (3, 3));
        let outcome = GraphicsDevice::headless(OPTIONS.with_adapter(software));
        let words = [software.name(), "OpenGL 3.3", "4.5", "libgl1-mesa-dri"];
        assert_refused(outcome, ErrorKind::Unsupported, &words);
        Ok(())
    })
}

#[test]
fn dropping_a_device_leaves_another_context_on_the_same_egl_display_whole() -> anyhow::Result<()> {
    type QueryDevices = unsafe extern "C" fn(i32, *mut egl::NativeDisplayType, *mut i32) -> u32;
    const BLUE: [u8; 4] = [0, 0, 255, 255];
    // SAFETY: the library is EGL, the function has that type, and OpenGL is used only while the
    // test's context is current, with room for the 16 texels.
    alone(&[], || unsafe {
        let egl = egl::DynamicInstance::<egl::EGL1_5>::load_required()?;
        let address = |name: &str| egl.get_proc_address(name).map_or(std::ptr::null(), |f| f as _);
        let query: QueryDevices = std::mem::transmute(address("eglQueryDevicesEXT"));
        let mut first = std::ptr::null_mut();
        query(1, &mut first, &mut 0);
        let display = egl.get_platform_display(0x313F, first, &[egl::ATTRIB_NONE])?;
        egl.initialize(display)?;
        egl.bind_api(egl::OPENGL_API)?;
        let wanted =
            [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_BIT, egl::NONE];
        let config = egl.choose_first_config(display, &wanted)?.unwrap();
        let context = egl.create_context(display, config, None, &[egl::NONE])?;
        egl.make_current(display, None, None, Some(context))?;
        let gl = glow::Context::from_loader_function(address);
        let (plane, rgba, bytes) = (glow::TEXTURE_2D, glow::RGBA, glow::UNSIGNED_BYTE);
        gl.bind_texture(plane, gl.create_texture().ok());
        let texels = glow::PixelUnpackData::Slice(Some([BLUE; 16].as_flattened()));
        gl.tex_image_2d(plane, 0, rgba as i32, 4, 4, 0, rgba, bytes, texels);

        for _ in 0..3 {
            draws_red(&mut GraphicsDevice::headless(OPTIONS)?)?;
        }
        egl.make_current(display, None, None, Some(context))?;
        let mut texels = [[0; 4]; 16];
        let room = glow::PixelPackData::Slice(Some(texels.as_flattened_mut()));
        gl.get_tex_image(plane, 0, rgba, bytes, room);
        assert_eq!(texels, [BLUE; 16]);
        Ok(())
    })
}
