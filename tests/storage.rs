//! Save files: their folder, their names, and writes that are killed or run out of room.

#![cfg(feature = "storage")]

#[path = "common/child.rs"]
mod child;
#[path = "common/files.rs"]
#[allow(dead_code, reason = "the other suites use the rest")]
mod files;
#[cfg(windows)]
#[path = "common/tool.rs"]
mod tool;

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use cna_llgl::storage::Storage;
use cna_llgl::{ErrorKind, Result};
use files::{assert_refused, folder};

const FOLDER: &str = "CNA_LLGL_TEST_SAVES";

/// Each version has its own length and its own byte, so a mixture or a part of one shows.
fn version(number: u8) -> Vec<u8> {
    vec![number; 500_000 + 1000 * usize::from(number)]
}

#[track_caller]
fn assert_whole(storage: &Storage) -> u8 {
    let bytes = storage.read("slot.sav").unwrap().unwrap();
    assert!(bytes.first().is_some_and(|&number| bytes == version(number)), "{} bytes", bytes.len());
    bytes[0]
}

#[test]
fn files_come_back_as_they_were_written() -> Result<()> {
    let storage = Storage::in_folder(folder("saves").join("not yet/Žluť"))?;
    assert_eq!((storage.read("a")?, storage.list()?, storage.remove("a")?), (None, vec![], false));
    assert!(!storage.folder().exists());
    storage.write("b é.json", "{}\r\n")?;
    storage.write("a", [0, 255])?;
    storage.write("a", [])?;
    storage.subfolder("Zoë")?.write("a", [1])?;
    assert_eq!(std::fs::read(storage.folder().join("b é.json")).unwrap(), b"{}\r\n");
    assert_eq!(
        [storage.read("a")?, storage.subfolder("Zoë")?.read("a")?],
        [Some(vec![]), Some(vec![1])]
    );
    assert_eq!([storage.list()?, storage.list_folders()?], [vec!["a", "b é.json"], vec!["Zoë"]]);
    assert!(storage.remove("a")? && storage.read("a")?.is_none());
    assert_refused(storage.read("Zoë"), ErrorKind::Content, "is a folder");
    assert_refused(storage.write("Zoë", [1]), ErrorKind::Content, "cannot write");
    Ok(())
}

#[test]
fn a_name_that_either_system_would_misread_is_refused() -> Result<()> {
    let storage = Storage::in_folder(folder("save-names").join("none"))?;
    for name in [
        "",
        "../a",
        "/a",
        r"a\b",
        "a:b",
        "a?",
        "a\0",
        ".lock",
        "a.",
        "a ",
        "nul",
        "Com1.sav",
        &"a".repeat(201),
    ] {
        assert_refused(storage.write(name, [1]), ErrorKind::InvalidArgument, "file name");
        assert_refused(Storage::new("Acme", name), ErrorKind::InvalidArgument, "file name");
    }
    assert!(!storage.folder().exists());
    ["console", "com10", &"é".repeat(100)].into_iter().try_for_each(|name| storage.write(name, [1]))
}

#[test]
fn the_folder_is_the_users_own() -> Result<()> {
    let expected =
        |variable, below| std::path::PathBuf::from(std::env::var(variable).unwrap()).join(below);
    #[cfg(target_os = "linux")]
    let expected = {
        // The specification says that a relative path is to be ignored.
        if child::passed_in_child(&[("XDG_DATA_HOME", "relative"), ("HOME", "/home/zoë")]) {
            return Ok(());
        }
        expected("HOME", ".local/share/Acme/Fox Run")
    };
    #[cfg(windows)]
    let expected = if child::passed_in_child(&[]) {
        return Ok(());
    } else {
        expected("APPDATA", r"Acme\Fox Run")
    };
    assert_eq!(Storage::new("Acme", "Fox Run")?.folder(), expected);
    Ok(())
}

#[test]
fn a_writer_that_is_killed_leaves_a_whole_file() -> Result<()> {
    if let Some(folder) = std::env::var_os(FOLDER) {
        println!("writing");
        let storage = Storage::in_folder(folder)?;
        return (0..=255)
            .cycle()
            .take(10_000)
            .try_for_each(|number| storage.write("slot.sav", version(number)));
    }
    let storage = Storage::in_folder(folder("killed"))?;
    storage.write("slot.sav", version(255))?;
    let (mut random, mut interrupted, mut replaced) = (fastrand::Rng::with_seed(2), 0, 0);
    for round in 0.. {
        assert!(round < 500, "{interrupted} kills fell inside a write, and {replaced} after one");
        let mut writer = Command::new(std::env::current_exe().unwrap());
        writer.args(["--exact", "a_writer_that_is_killed_leaves_a_whole_file", "--nocapture"]);
        let mut writer =
            writer.env(FOLDER, storage.folder()).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(writer.stdout.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains("writing")));
        std::thread::sleep(Duration::from_micros(random.u64(..20_000 + 1000 * round)));
        writer.kill().and_then(|()| writer.wait()).unwrap();
        interrupted += usize::from(storage.folder().join(".slot.sav.part").exists());
        replaced += usize::from(assert_whole(&storage) != 255);
        if interrupted >= 20 && replaced >= 5 {
            break;
        }
    }
    storage.write("slot.sav", version(1))?;
    assert_eq!((assert_whole(&storage), storage.folder().read_dir().unwrap().count()), (1, 2));
    Ok(())
}

#[test]
fn writers_take_turns_while_another_reads() -> Result<()> {
    let storage = &Storage::in_folder(folder("turns"))?;
    storage.write("slot.sav", version(0))?;
    std::thread::scope(|scope| {
        for number in 1..4 {
            scope.spawn(move || {
                for _ in 0..10 {
                    storage.write("slot.sav", version(number)).unwrap();
                    assert_whole(storage);
                }
            });
        }
    });
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn a_write_that_runs_out_of_room_leaves_the_old_file() -> Result<()> {
    const FULL: &str = "CNA_LLGL_TEST_FULL";
    if let Some(folder) = std::env::var_os(FULL) {
        let outcome = Storage::in_folder(folder)?.write("slot.sav", version(8));
        assert_refused(
            outcome,
            ErrorKind::Content,
            "slot.sav: cannot write the file: File too large",
        );
        return Ok(());
    }
    let storage = Storage::in_folder(folder("full"))?;
    storage.write("slot.sav", version(7))?;
    // A limit on a file's size makes a write fail halfway, as a full disk does.
    let script = r#"trap '' XFSZ; ulimit -f 200; exec "$0" a_write_that_runs_out_of_room"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script]).arg(std::env::current_exe().unwrap()).env(FULL, storage.folder());
    let said = String::from_utf8(shell.output().unwrap().stdout).unwrap();
    assert!(said.contains("1 passed"), "{said}");
    assert_eq!((assert_whole(&storage), storage.folder().read_dir().unwrap().count()), (7, 2));
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn a_link_and_a_files_permissions_survive() -> Result<()> {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let (storage, cloud) = (Storage::in_folder(folder("linked"))?, folder("cloud").join("real"));
    std::fs::write(&cloud, "old").unwrap();
    std::fs::set_permissions(&cloud, PermissionsExt::from_mode(0o600)).unwrap();
    symlink(&cloud, storage.folder().join("slot.sav")).unwrap();
    storage.write("slot.sav", "new")?;
    assert_eq!(std::fs::read(&cloud).unwrap(), b"new");
    assert_eq!(cloud.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    Ok(())
}
