//! The work of each of `Content`'s operations grows no faster than the number of assets.

#[path = "../common/heap.rs"]
mod heap;

use std::time::{Duration, SystemTime};

use cna_llgl::content::Content;
use cna_llgl::*;

use crate::common;
use crate::writer::*;

/// The allocations of each operation, done once for each of `count` assets in one folder. Reading a
/// folder allocates for each of its names.
fn work(device: &mut GraphicsDevice, count: usize) -> Result<Vec<(&'static str, usize)>> {
    let content = &mut content(&format!("growth-{count}"), &[]);
    let file = xnb().string("text").plain();
    let mut counts = Vec::new();
    let mut measure =
        |content: &mut Content, operation, run: &mut dyn FnMut(&mut Content, usize)| {
            let before = heap::HEAP.get().0;
            (0..count).for_each(|i| run(content, i));
            counts.push((operation, heap::HEAP.get().0 - before));
        };
    let mut load = |content: &mut Content, name: String| content.load::<String>(device, &name);

    measure(content, "write and load", &mut |content, i| {
        write(content.root(), &format!("line{i}.xnb"), &file);
        load(content, format!("line{i}")).unwrap();
    });
    content.unload_all();
    // A folder that has only just changed is read again for a name that it lacks.
    let mut options = std::fs::File::options();
    // Windows opens a folder only with `FILE_FLAG_BACKUP_SEMANTICS`.
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::custom_flags(options.write(true), 0x0200_0000);
    options.read(true).open(content.root()).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    measure(content, "load a missing name", &mut |content, i| {
        load(content, format!("missing{i}")).unwrap_err();
    });
    for operation in ["load", "load again"] {
        measure(content, operation, &mut |content, i| {
            drop(load(content, format!("LINE{i}")).unwrap())
        });
    }
    measure(content, "reload_changed", &mut |content, i| {
        assert!(i > 0 || content.reload_changed(device).is_empty());
    });
    measure(content, "unload", &mut |content, i| {
        assert!(content.unload::<String>(&format!("Line{i}")))
    });
    measure(content, "preload", &mut |content, i| {
        content.preload::<String>(device, &format!("line{i}")).unwrap();
    });
    measure(content, "update and get", &mut |content, i| {
        while content.update(device, Duration::ZERO).loaded <= i {
            std::thread::yield_now();
        }
        content.get::<String>(&format!("LINE{i}")).unwrap();
    });
    Ok(counts)
}

#[test]
fn ten_times_the_assets_take_ten_times_the_work() -> Result<()> {
    let device = &mut *common::device(1, 1);
    for ((operation, few), (_, many)) in work(device, 400)?.into_iter().zip(work(device, 4000)?) {
        assert!(many <= 12 * few, "{operation}: {few} allocations for 400, and {many} for 4,000");
    }
    Ok(())
}
