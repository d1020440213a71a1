//! What only Linux has: EGL, and an LLGL that needs an X server.

use cna_llgl::*;
use glow::HasContext;
use khronos_egl as egl;

use crate::common::assert_refused;
use crate::{OPTIONS, alone, draws_red};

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
