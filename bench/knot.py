"""Writes a textured trefoil knot as a .glb file, whose longest side is 2 units."""

import json
import math
import struct
import zlib
from array import array
from pathlib import Path

Vector = tuple[float, float, float]


def create_texture_png(size: int) -> bytes:
    def encode_chunk(chunk_type: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + chunk_type + data + struct.pack(">I", zlib.crc32(chunk_type + data))

    def compute_pixel(x: int, y: int) -> bytes:
        noise = (x * 7 + y * 13) % 17
        is_orange = (x // 16 + y // 128) % 2
        return bytes((200 + noise, 70 + noise, 40)) if is_orange else bytes((40, 110 + noise, 170 + noise))

    rows = b"".join(b"\0" + b"".join(compute_pixel(x, y) for x in range(size)) for y in range(size))
    header = struct.pack(">IIBBBBB", size, size, 8, 2, 0, 0, 0)
    chunks = encode_chunk(b"IHDR", header) + encode_chunk(b"IDAT", zlib.compress(rows)) + encode_chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


def evaluate_curve(angle: float) -> Vector:
    radius = 0.58 + 0.27 * math.cos(3 * angle)
    return radius * math.cos(2 * angle), radius * math.sin(2 * angle), 0.3 * math.sin(3 * angle)


def compute_unit_cross(a: Vector, b: Vector) -> Vector:
    x, y, z = a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
    length = math.hypot(x, y, z)
    return x / length, y / length, z / length


def write_glb(path: Path, triangle_count: int) -> None:
    radial_segments = round(math.sqrt(triangle_count / 20))
    length_segments = triangle_count // (2 * radial_segments)
    positions, normals, uvs, indices = array("f"), array("f"), array("f"), array("I")
    for i in range(length_segments + 1):
        center = evaluate_curve(2 * math.pi * i / length_segments)
        next_center = evaluate_curve(2 * math.pi * i / length_segments + 1e-4)
        tangent = (next_center[0] - center[0], next_center[1] - center[1], next_center[2] - center[2])
        binormal = compute_unit_cross(tangent, (0, 0, 1))
        up = compute_unit_cross(tangent, binormal)
        for j in range(radial_segments + 1):
            cosine, sine = math.cos(2 * math.pi * j / radial_segments), math.sin(2 * math.pi * j / radial_segments)
            normal = [cosine * binormal[k] + sine * up[k] for k in range(3)]
            normals.extend(normal)
            positions.extend(center[k] + 0.17 * normal[k] for k in range(3))
            uvs.extend((i / length_segments, j / radial_segments))
            first = i * (radial_segments + 1) + j
            if i < length_segments and j < radial_segments:
                indices.extend((first, first + 1, first + radial_segments + 2, first, first + radial_segments + 2,
                                first + radial_segments + 1))
    buffer_views = [positions.tobytes(), normals.tobytes(), uvs.tobytes(), indices.tobytes(), create_texture_png(1024)]
    binary = b"".join(buffer_views)
    binary += b"\0" * (-len(binary) % 4)
    vertex_count = len(uvs) // 2
    bounds = {name: [reduce(positions[k::3]) for k in range(3)] for name, reduce in (("min", min), ("max", max))}
    text = json.dumps({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 3,
                                    "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0,
                                                "roughnessFactor": 0.4}}],
        "textures": [{"source": 0}], "images": [{"bufferView": 4, "mimeType": "image/png"}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": vertex_count, "type": "VEC3", **bounds},
                      {"bufferView": 1, "componentType": 5126, "count": vertex_count, "type": "VEC3"},
                      {"bufferView": 2, "componentType": 5126, "count": vertex_count, "type": "VEC2"},
                      {"bufferView": 3, "componentType": 5125, "count": len(indices), "type": "SCALAR"}],
        "bufferViews": [{"buffer": 0, "byteOffset": sum(map(len, buffer_views[:i])), "byteLength": len(view)}
                        for i, view in enumerate(buffer_views)],
        "buffers": [{"byteLength": len(binary)}],
    }).encode()
    text += b" " * (-len(text) % 4)
    path.write_bytes(struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(binary), len(text), b"JSON") + text +
                     struct.pack("<I4s", len(binary), b"BIN\0") + binary)
