"""Times the three commands beside three.js, odiff and idiff, and prints Markdown tables. scripts/bench sets it up."""

import ctypes
import json
import math
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import knot

ROOT = Path(__file__).resolve().parent.parent
WORK_DIRECTORY = ROOT / "build" / "bench"
ODIFF = "node_modules/@odiff/linux-x64/odiff"
# The duration of each built-in scene, in seconds.
SCENE_DURATIONS = {"portal": 4, "time-stop": 6.4, "window": 8, "rooms": 9, "corridor": 4, "sunbeam": 6}


@dataclass(order=True)
class Run:
    seconds: float
    megabytes: float  # of the largest process


def time_command(command: str, idle_seconds: float = 0) -> Run:
    time.sleep(idle_seconds)
    start_time = time.perf_counter()
    process = subprocess.Popen(["sh", "-c", command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    exit_code = os.waitstatus_to_exitcode(status)
    if exit_code != 0 and not (exit_code in (1, 22, 123) and "diff" in command):
        sys.exit(f"exit status {exit_code}: {command}")
    return Run(time.perf_counter() - start_time, usage.ru_maxrss / 1024)


def time_interleaved(*commands: str, round_count: int = 3, idle_seconds: float = 0) -> list[Run]:
    """Returns the median run of each command. Runs are interleaved, so that background load affects all equally."""
    runs = [[time_command(command, idle_seconds) for command in commands] for _ in range(round_count)]
    return [sorted(column)[round_count // 2] for column in zip(*runs)]


def format_duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.{1 if seconds < 0.1 else 0}f} ms"


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_table_header(*headings: str) -> None:
    print()
    print_row(*headings)
    print_row(*["---"] * len(headings))


def compare_with_peer(label: str, command: str, peer_command: str, round_count: int = 3) -> None:
    time_command(command)  # fills the shader cache; the peer's is filled by its first round, which the median drops
    run, peer_run = time_interleaved(command, peer_command, round_count=round_count)
    print_row(label, format_duration(run.seconds), format_duration(peer_run.seconds),
              f"{peer_run.seconds / run.seconds:.1f}x")


def compare_with_baseline(label: str, command: str, baseline_command: str, round_count: int = 5) -> None:
    time_command(command)
    time_command(baseline_command)
    run, baseline_run = time_interleaved(command, baseline_command, round_count=round_count)
    print_row(label, format_duration(run.seconds), format_duration(baseline_run.seconds),
              f"{run.seconds / baseline_run.seconds:.2f}",
              f"{run.megabytes:.0f} MB, {baseline_run.megabytes:.0f} MB")


def get_knot_model(triangles: int) -> str:
    path = Path(f"knot-{triangles}.glb")
    if not path.exists():
        # A command's peak memory includes this process's at the fork, so another process generates the mesh.
        with ProcessPoolExecutor(1) as executor:
            executor.submit(knot.write_glb, path, triangles).result()
    return path.name


def get_public_models() -> list[Path]:
    return [Path(path) for path in os.environ.get("BENCH_MODELS", "").split(":") if path]


def format_full_path_command(scene: str, frames: int) -> str:
    return f"render-frames --scene {scene} --frames {frames} --fps {frames / SCENE_DURATIONS[scene]} --out own"


def benchmark_three() -> None:
    print_table_header("Work", "render-frames", "three.js", "Ratio")
    for size, frames in (("1280x720", 120), ("844x390", 120), ("3840x2160", 30), ("1280x720", 1)):
        flags = f"--swirl 1.5 --size {size} --frames {frames}"
        compare_with_peer(f"`portal`, {size}, {frames} to PNG", f"render-frames {flags} --out own",
                          f"node three-frames.mjs {flags} --out peer-{size}", 5 if frames > 1 else 11)
    time_command("render-frames --swirl 1.5 --frames 120 --out own")
    sizes = [sum(file.stat().st_size for file in Path(directory).glob("*.png")) / 1e6
             for directory in ("own", "peer-1280x720")]
    print_row("the size of the 120 PNG files", f"{sizes[0]:.1f} MB", f"{sizes[1]:.1f} MB",
              f"{sizes[1] / sizes[0]:.1f}x")


def with_cold_cache(command: str) -> str:
    """Wraps `command` to run with an empty home directory, and therefore an empty shader cache."""
    return ('unset XDG_CACHE_HOME; export HOME=$(mktemp -d -p "$PWD/homes"); '
            f"export MESA_SHADER_CACHE_DIR=$HOME/.cache; {command}")


def benchmark_cold() -> None:
    print_table_header("Work, on a first run", "render-frames", "three.js", "Ratio")
    compare_with_peer("`portal`, 120 to PNG", with_cold_cache("render-frames --swirl 1.5 --frames 120 --out own"),
                      with_cold_cache("node three-frames.mjs --swirl 1.5 --frames 120 --out peer-cold"))
    stills = {f"`{name}`": f"--scene {name} --start 2" for name in SCENE_DURATIONS}
    stills["a room with linked doors, a mirror and glass"] = f"--scene {ROOT}/bench/scenes/study.lua"
    stills["a textured model"] = f"--model {get_knot_model(5000)}"
    commands = [f"render-frames {flags} --out own.png" for flags in stills.values()]
    peer_run, *runs = time_interleaved(*map(with_cold_cache,
                                            ["node three-frames.mjs --frames 1 --out peer-cold", *commands]),
                                       round_count=5)
    for name, run in zip(stills, runs):
        print_row(f"a still of {name}", format_duration(run.seconds), format_duration(peer_run.seconds),
                  f"{peer_run.seconds / run.seconds:.1f}x")


def benchmark_turntable() -> None:
    print_table_header("Work", "render-frames", "three.js", "Ratio")
    models = [(f"a knot of {triangles:,} triangles", get_knot_model(triangles), frames)
              for triangles, frames in ((5000, 120), (300000, 60))]
    models += [(Path(path).stem, Path(shutil.copy(path, WORK_DIRECTORY)).name, 60)
               for path in get_public_models()]
    for name, file, frames in models:
        time_command(f"render-frames --model {file} --yaw 0 --out own.png --trace trace.jsonl")
        distance = json.loads(Path("trace.jsonl").read_text())["camera"]["position"][2] / math.cos(math.radians(15))
        compare_with_peer(f"{name}, {frames} to PNG",
                          f"render-frames --model {file} --yaw 0 --frames {frames} --out own",
                          f"node three-frames.mjs --page model --model {file} --distance {distance} "
                          f"--frames {frames} --out peer-model")


def benchmark_thumbnails() -> None:
    source = os.environ.get("BENCH_MODEL_DIRECTORY")
    files = sorted(Path(source).glob("*.glb")) if source else []
    if not files:
        print("\nThumbnails were skipped: set BENCH_MODEL_DIRECTORY to the absolute path of a directory of GLB files.")
        return
    repeat_count = 5
    shutil.rmtree("models", ignore_errors=True)
    for index in range(repeat_count):
        Path(f"models/{index}").mkdir(parents=True)
        for file in files:
            Path(f"models/{index}/{file.name}").symlink_to(file)
    command = "render-frames --size 512x512 --out 'thumbnails/{name}.png' --models"
    peer = "node three-frames.mjs --page thumbnails --models models/0 --size 512x512 --out peer-thumbnails"
    print_table_header("Work", "render-frames", "three.js", "Ratio")
    compare_with_peer(f"{len(files)} thumbnails at 512x512", f"{command} models/0", peer)
    compare_with_peer("the same, on a first run", with_cold_cache(f"{command} models/0"), with_cold_cache(peer))
    print_table_header("Work, against its base", "Time", "Base", "Ratio", "Memory")
    compare_with_baseline(f"{repeat_count * len(files)} thumbnails, against {len(files)}", f"{command} models",
                          f"{command} models/0", 1)


def benchmark_assets() -> None:
    print_table_header("Work, against its base", "Time", "Base", "Ratio", "Memory")
    scene = f"render-frames --scene {ROOT}/bench/scenes/exhibition.lua --frames 60 --fps 20 --out own"
    dense, sparse = (f"--statue {WORK_DIRECTORY / get_knot_model(triangles)}" for triangles in (300000, 1000))
    compare_with_baseline("a distant statue of 300,000 triangles, against 1,000", f"{scene} {dense}",
                          f"{scene} {sparse}", 3)
    if get_public_models():
        scene += " --exhibits " + shlex.quote(":".join(map(str, get_public_models())))
        compare_with_baseline("the same among the public models", f"{scene} {dense}", f"{scene} {sparse}", 3)
    turntable = "render-frames --frames 8 --out own --model"
    compare_with_baseline("8 frames of 3,000,000 triangles, against 300,000", f"{turntable} {get_knot_model(3000000)}",
                          f"{turntable} {get_knot_model(300000)}", 3)


def benchmark_light() -> None:
    print_table_header("Work", "render-frames", "three.js", "Ratio")
    compare_with_peer("a shadowed sun and bloom, 60 to PNG",
                      f"render-frames --scene {ROOT}/bench/scenes/courtyard.lua --frames 60 --out own",
                      "node three-frames.mjs --page courtyard --frames 60 --out peer-courtyard")
    compare_with_peer("a still of that, on a first run",
                      with_cold_cache(f"render-frames --scene {ROOT}/bench/scenes/courtyard.lua --out own.png"),
                      with_cold_cache("node three-frames.mjs --page courtyard --frames 1 --out peer-courtyard"))
    compare_with_peer("a reflective floor and ambient occlusion, 60 to PNG",
                      f"render-frames --scene {ROOT}/bench/scenes/showroom.lua --frames 60 --out own",
                      "node three-frames.mjs --page showroom --frames 60 --out peer-showroom")


def benchmark_shaders() -> None:
    print_table_header("Work", "render-frames", "WebGL 2", "Ratio")
    for label, name, frames in (("a ray marcher", "march", 40), ("a cheap shader", "plasma", 120)):
        peer = f"node three-frames.mjs --page shader --model {name}.glsl --out peer-shader"
        compare_with_peer(f"{label}, {frames} to PNG",
                          f"render-frames --shader {name}.glsl --frames {frames} --out own",
                          f"{peer} --frames {frames}")
        compare_with_peer("a still of that, on a first run",
                          with_cold_cache(f"render-frames --shader {name}.glsl --out own.png"),
                          with_cold_cache(f"{peer} --frames 1"))


def benchmark_watch() -> None:
    print_table_header("From a change of a number to the new 640x360 still", "Median", "Slowest")
    for name in ("portal", "rooms", "time-stop"):
        source = subprocess.run(["render-frames", "--scene", name, "--source"], capture_output=True, text=True,
                                check=True).stdout
        scene, times = Path("edited.lua"), []
        scene.write_text(source)
        with subprocess.Popen("exec render-frames --scene edited.lua --size 640x360 --start 2 --watch --out own.png",
                              shell=True, stderr=subprocess.PIPE) as process:
            for edit in range(12):
                line = process.stderr.readline() if process.stderr else b""
                if b"watching" not in line:
                    process.terminate()
                    sys.exit(f"--watch printed: {line.decode()}")
                times.append(time.perf_counter())
                Path("edited.tmp.lua").write_text(f"{source}exposure({0.1 + edit / 100})")
                os.replace("edited.tmp.lua", scene)  # atomic, so that a partial file is never rendered
            process.terminate()
        latencies = [later - earlier for earlier, later in zip(times[1:], times[2:])]
        print_row(f"`{name}`", format_duration(statistics.median(latencies)), format_duration(max(latencies)))


def benchmark_compare() -> None:
    print_table_header("Work", "image-diff", "odiff", "Ratio")
    for name, flags in (("a", "--swirl 1.5"), ("b", "--swirl 1.52")):
        time_command(f"render-frames {flags} --frames 120 --out {name}")
        time_command(f"render-frames {flags} --size 3840x2160 --out {name}.png")
        time_command(f"node three-frames.mjs {flags} --frames 120 --out three-{name}")
    time_command("rm -rf same && cp -r a same")
    for label, a, b in (("120 differing pairs", "a", "b"), ("the same, written by Chromium", "three-a", "three-b"),
                        ("120 identical pairs", "a", "same")):
        compare_with_peer(f"{label}; odiff two at a time", f"image-diff {a} {b}",
                          f"ls {a} | grep png | xargs -P 2 -I F {ODIFF} {a}/F {b}/F", 5)
    for label, flags, pair in (("one pair", "", "a/00060.png b/00060.png"),
                               ("one pair, written by Chromium", "", "three-a/00060.png three-b/00060.png"),
                               ("one 3840x2160 pair", "", "a.png b.png"),
                               ("one pair with `--flip`, which odiff lacks", "--flip", "a/00060.png b/00060.png"),
                               ("`--flip` where every part differs", "--flip", "a/00060.png three-b/00060.png")):
        compare_with_peer(label, f"exec image-diff {flags} {pair}", f"exec {ODIFF} {pair}", 41)
    pair = "three-a/00060.png three-b/00060.png"
    run, peer_run = time_interleaved(f"exec image-diff {pair}", f"exec {ODIFF} {pair}", round_count=7, idle_seconds=3)
    print_row("one pair, written by Chromium, after 3 s of idling", format_duration(run.seconds),
              format_duration(peer_run.seconds), f"{peer_run.seconds / run.seconds:.1f}x")
    benchmark_videos()


def benchmark_videos() -> None:
    print_table_header("Two videos of 120 frames, against ffmpeg decoding both", "Time", "ffmpeg", "Ratio", "Memory")
    time_command("render-frames --encode a --out a.mp4 && render-frames --encode a --quality 70 --out b.mp4")
    time_command("ffmpeg -y -i a.mp4 -c copy a.mkv")
    for label, actual, flags in (("equal frames", "a.mkv", ""), ("two encodings", "b.mp4", ""),
                                 ("two encodings, `--profile lossy`", "b.mp4", "--profile lossy")):
        compare_with_baseline(label, f"image-diff a.mp4 {actual} {flags}",
                              f"ffmpeg -nostdin -i a.mp4 -f null - & ffmpeg -nostdin -i {actual} -f null - && wait")


def benchmark_exr() -> None:
    print_table_header("Work", "image-diff", "idiff", "Ratio")
    for name, flags in (("exr-a", "--swirl 1.5"), ("exr-b", "--swirl 1.52")):
        time_command(f"render-frames {flags} --frames 120 --format exr --out {name}")
        time_command(f"mkdir -p re-{name}")
        time_command(f"oiiotool --frames 0-119 {name}/%05d.exr --compression zip -o re-{name}/%05d.exr")
    for label, a, b in (("120 differing pairs", "exr-a", "exr-b"),
                        ("the same, written by oiiotool", "re-exr-a", "re-exr-b")):
        compare_with_peer(f"{label}; idiff two at a time", f"image-diff {a} {b}",
                          f"ls {a} | grep exr | xargs -P 2 -I F idiff {a}/F {b}/F")
    pair = "re-exr-a/00060.exr re-exr-b/00060.exr"
    compare_with_peer("one pair", f"exec image-diff {pair}", f"idiff {pair} || true", 11)


def time_png_encoding(directory: Path) -> float:
    """Returns the seconds that rf_image_write takes for the frames in `directory`, on one core. Decoding is not timed."""
    library = ctypes.CDLL(str(ROOT / "build" / "librender-frames-compare.so"))
    library.rf_image_read.restype = library.rf_image_write.restype = ctypes.c_bool
    image = ctypes.create_string_buffer(64)  # a struct rf_image, whose view follows one pointer
    view = ctypes.byref(image, ctypes.sizeof(ctypes.c_void_p))
    error = ctypes.create_string_buffer(4096)  # a struct rf_error
    seconds = 0.0
    for path in directory.glob("*.png"):
        if not library.rf_image_read(bytes(path), image, error):
            sys.exit(f"cannot read {path}")
        start_time = time.perf_counter()
        if not library.rf_image_write(b"encoded/" + path.name.encode(), view, error):
            sys.exit(f"cannot encode {path}")
        seconds += time.perf_counter() - start_time
        library.rf_image_release(image)
    return seconds


def benchmark_capture() -> None:
    print_table_header("300 frames to PNG", "Captured", "Alone", "PNG encoding", "Ratio to their sum")
    for scene in ("build", "shading", "jellyfish"):
        program = f"glmark2 --size 1280x720 --benchmark {scene}:duration=1000:nframes=300"
        command = f"render-frames --capture --frames 300 --out captured-{scene} -- {program}"
        time_command(command)
        run, alone = time_interleaved(command, f"xvfb-run -a -s '-screen 0 1920x1080x24' {program}")
        encoding_seconds = statistics.median(time_png_encoding(Path(f"captured-{scene}")) for _ in range(3))
        print_row(f"glmark2's `{scene}`", *map(format_duration, (run.seconds, alone.seconds, encoding_seconds)),
                  f"{run.seconds / (alone.seconds + encoding_seconds):.2f}")


def benchmark_scenes() -> None:
    sizes = {"320x180": 240, "1280x720": 60, "3840x2160": 8}
    print_table_header("Frames per second, to PNG", *sizes)
    commands = {f"`{name}`": f"render-frames --scene {name} --fps {{frames}}/{round(seconds)}"
                for name, seconds in SCENE_DURATIONS.items()}
    commands["5,000 objects"] = f"render-frames --scene {ROOT}/bench/scenes/crowd.lua"
    commands["the water example"] = f"render-frames --scene {ROOT}/example/pond.lua"
    for name, start in commands.items():
        cells = []
        for size, frames in sizes.items():
            command = f"{start.format(frames=frames)} --size {size} --frames {frames} --out own"
            cells.append(f"{frames / statistics.median(time_command(command).seconds for _ in range(3)):.1f}")
        print_row(name, *cells)


def benchmark_costs() -> None:
    print_table_header("Work, against its base", "Time", "Base", "Ratio", "Memory")
    portal = "render-frames --frames 120 --out own"
    frozen = "render-frames --scene time-stop --start 2 --frames 60 --out own"
    compare_with_baseline("one process on one core, against `--jobs 2`", f"taskset -c 0 {portal} --jobs 1",
                          f"{portal} --jobs 2")
    compare_with_baseline("`portal` with `--plain`, against without", f"{portal} --plain", portal, 3)
    compare_with_baseline("1,200 frames, against 120", "render-frames --frames 1200 --out own", portal, 1)
    compare_with_baseline("`time-stop` with the full sphere, against none", frozen, f"{frozen} --sphere off", 3)
    turntable = f"render-frames --model {get_knot_model(5000)} --frames 60 --out own"
    compare_with_baseline("a turntable, against one with `--shadows off`", turntable, f"{turntable} --shadows off", 3)
    still = "render-frames --scene time-stop --out own.png --start"
    compare_with_baseline("a `time-stop` still at 600 s, against one at 2 s", f"{still} 600", f"{still} 2")
    compare_with_baseline("`corridor` at depth 32, against 8", format_full_path_command("corridor", 40) + " --depth 32",
                          format_full_path_command("corridor", 40), 3)
    compare_with_baseline("50 off-screen portals, against none",
                          f"{portal} --scene {ROOT}/bench/scenes/offscreen-portals.lua", portal)
    compare_with_baseline("a still of 1,000,000 triangles, against 100,000",
                          f"render-frames --model {get_knot_model(1000000)} --out own.png",
                          f"render-frames --model {get_knot_model(100000)} --out own.png")
    crowd = f"render-frames --scene {ROOT}/bench/scenes/crowd.lua --frames 4 --out own"
    compare_with_baseline("50,000 objects, against 5,000", f"{crowd} --objects 50000", crowd, 3)
    compare_with_baseline("a JPEG still, against PNG", "render-frames --out own.jpg", "render-frames --out own.png")
    for extension in ("mp4", "webm", "mov", "gif"):
        compare_with_baseline(f"`.{extension}`, against PNG files and then `--encode`",
                              f"render-frames --fps 25 --frames 60 --out own.{extension}",
                              f"render-frames --fps 25 --frames 60 --out own && "
                              f"render-frames --encode own --out own.{extension}", 3)
    suite = f"render-test {ROOT}/golden/suite.lua"
    compare_with_baseline("the project's suite on a first run, against a later one", with_cold_cache(suite), suite, 1)


def main() -> None:
    benchmarks: list[Callable[[], None]] = [
        benchmark_three, benchmark_cold, benchmark_turntable, benchmark_thumbnails, benchmark_assets, benchmark_light,
        benchmark_shaders, benchmark_watch, benchmark_compare, benchmark_exr, benchmark_capture, benchmark_scenes,
        benchmark_costs]
    groups = {function.__name__.removeprefix("benchmark_"): function for function in benchmarks}
    if set(sys.argv[1:]) - set(groups):
        sys.exit(f"Usage: scripts/bench [{'|'.join(groups)}]...")
    shutil.copytree(ROOT / "bench" / "peers", WORK_DIRECTORY, dirs_exist_ok=True)
    os.chdir(WORK_DIRECTORY)
    time_command("rm -rf homes && mkdir homes")
    os.environ["PATH"] = f"{ROOT / 'build'}:{os.environ['PATH']}"
    time_command("npm install --no-audit --no-fund --no-package-lock")
    subprocess.run("grep -m 1 'model name' /proc/cpuinfo; nproc; render-frames --info", shell=True, check=True)
    for name in sys.argv[1:] or groups:
        groups[name]()


if __name__ == "__main__":
    main()
