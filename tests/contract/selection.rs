//! The environment variables. Each case runs in a process of its own.

use std::process::Command;
use std::sync::Mutex;

use cna_llgl::*;

use crate::common::*;
use crate::*;

struct Printer;

impl log::Log for Printer {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        println!("log {} {}", record.level(), record.args());
    }

    fn flush(&self) {}
}

/// What a child does: open a device, use it, and print what came of that.
fn report() -> Result<String> {
    log::set_logger(&Printer).unwrap();
    log::set_max_level(log::LevelFilter::Debug);
    let device = &mut GraphicsDevice::hidden(DeviceOptions::new(1, 1))?;
    let effect = ShaderEffect::fragment(
        device,
        "uniform vec4 paint; out vec4 c; void main() { c = paint; }",
    )?;
    effect.set("paint", GREEN)?;
    let target = target_of(device, 1, 1, RED);
    fill(device, 0.0, BLUE)?;
    draw_sprite(device, copying().with_effect(&effect), &target, glam::Vec2::ZERO)?;
    // A driver reports this to its debug output.
    let _ = ShaderEffect::fragment(device, "void main() { oops; }");
    let pixel = pixel(device, 0, 0);
    device.present()?;
    Ok(format!("{:?} {:?} green={}", device.driver(), device.renderer(), pixel.g))
}

fn child(variable: &str, value: Option<&str>) -> String {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .args([
            "--exact",
            "selection::the_environment_chooses_and_nothing_falls_back",
            "--nocapture",
        ])
        .env("CNA_LLGL_TEST_CHILD", "1");
    match value {
        Some(value) => command.env(variable, value),
        None => command.env_remove(variable),
    };
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_clamp_of_the_samples_is_logged_with_the_profile_that_has_none() {
    static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());
    struct Recorder;
    impl log::Log for Recorder {
        fn enabled(&self, _: &log::Metadata<'_>) -> bool {
            true
        }

        fn log(&self, record: &log::Record<'_>) {
            WARNINGS.lock().unwrap().push(record.args().to_string());
        }

        fn flush(&self) {}
    }

    if child::passed_in_child(&[]) {
        return;
    }
    log::set_logger(&Recorder).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
    for (profile, samples, expected) in
        [(Profile::Cna, 1, 0), (Profile::Extended, 4, 0), (Profile::Cna, 4, 1)]
    {
        device_with(DeviceOptions::new(1, 1).with_profile(profile).with_samples(samples));
        let is_clamp = |line: &&String| line.contains("not 4; Profile::Extended");
        assert_eq!(WARNINGS.lock().unwrap().iter().filter(is_clamp).count(), expected);
    }
}

#[test]
fn the_environment_chooses_and_nothing_falls_back() {
    if std::env::var_os("CNA_LLGL_TEST_CHILD").is_some() {
        return println!("{:?}", report());
    }
    let driver = expected_driver();
    let (opengl, null) =
        (format!("{driver:?} OpenGl green=255"), format!("{driver:?} Null green=0"));
    let (llgl, default) = match cfg!(feature = "llgl") {
        true => ("Llgl OpenGl green=255", "Llgl OpenGl"),
        false => ("Unsupported: the llgl driver is not compiled in", "BuiltIn OpenGl"),
    };
    for (variable, value, expected) in [
        ("CNA_LLGL_RENDERER", None, &opengl[..]),
        ("CNA_LLGL_RENDERER", Some("auto"), &opengl),
        ("CNA_LLGL_RENDERER", Some("OpenGL"), &opengl),
        ("CNA_LLGL_RENDERER", Some("null"), &null),
        ("CNA_LLGL_RENDERER", Some("vulkan"), "Unsupported: CNA_LLGL_RENDERER=\"vulkan\""),
        ("CNA_LLGL_RENDERER", Some("glide"), "Unsupported: CNA_LLGL_RENDERER=\"glide\""),
        ("CNA_LLGL_DRIVER", None, default),
        ("CNA_LLGL_DRIVER", Some("builtin"), "BuiltIn OpenGl green=255"),
        ("CNA_LLGL_DRIVER", Some("llgl"), llgl),
        ("CNA_LLGL_DRIVER", Some("wgpu"), "Unsupported: CNA_LLGL_DRIVER=\"wgpu\""),
        ("CNA_LLGL_DEBUG", Some("1"), &opengl),
        ("CNA_LLGL_DEBUG", Some("loud"), "Unsupported: CNA_LLGL_DEBUG=\"loud\""),
        #[cfg(target_os = "linux")]
        ("DISPLAY", None, "Surface: there is no X display: DISPLAY is not set"),
        #[cfg(target_os = "linux")]
        ("DISPLAY", Some("not a display"), "Surface: cannot open X display \"not a display\""),
    ] {
        let output = child(variable, value);
        assert!(output.contains(expected), "{variable}={value:?} gave {output}");
    }
    let lines = |debug| child("CNA_LLGL_DEBUG", Some(debug)).matches("log ").count();
    assert!(lines("1") > lines("0"), "the debug output should reach the log");
}
