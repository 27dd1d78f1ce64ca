// The data that the page reads. results_json.c writes Results, and images.c writes PackedImage.

type ImageRole = 'expected' | 'actual' | 'difference' | 'flip';

/** In pixels, from the top left corner. */
interface Point { x: number; y: number }
interface Size { width: number; height: number }
interface Rect extends Point, Size {}

interface Pair {
  name: string;
  pass: boolean;
  reason: string;
  notes?: string[];
  rules?: string;
  ignored?: number;
  outlier_levels?: number;
  bias_levels?: number;
  window_levels?: number;
  flip?: {mean: number, max: number};
  bounds?: Rect;
  worst?: Rect;
  severity?: number;
  objects?: string[];
  images?: Partial<Record<ImageRole, string>>;
  labels?: Partial<Record<ImageRole, string>>;
  skipped?: boolean;
  flaky?: boolean;
  attempts?: number;
  duration_seconds?: number;
  output?: string;
  reproduce?: string;
  render?: string;
  accept?: string;
  accept_prefix?: string;
  accept_argument?: string;
}

interface Sequence { name: string; first: number; count: number; reason?: string; offset_frames?: number }
interface Group { name: string; pairs: number[] }
interface Results { program: string; checked: [string, string][]; pairs: Pair[]; sequences: Sequence[]; groups: Group[] }

interface ImageFormat extends Size {
  channels: number;
  bits: 8 | 16 | 32;
  /** The stored value of full scale, if the samples were rescaled to fill `bits`. */
  maxValue?: number;
  /** The names of layers of equal height, stacked from the top. */
  layers?: string[];
}

interface PackedImage extends ImageFormat { data: string }
interface SampleImage extends ImageFormat { samples: Uint8Array | Uint16Array | Float32Array }

/** An image of the selected failure, with its caption. */
interface LabeledImage { role: ImageRole; label: string; image: SampleImage }

/* oxlint-disable no-var -- only var declares a property of globalThis */

/** The samples that sample_receiver.js has received, by image name. */
declare var packedImages: Map<string, PackedImage>;
declare var receiveSamples: (name: string, packed: PackedImage) => void;
