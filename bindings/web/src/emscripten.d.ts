declare module "dps-engine" {
  export interface Engine {
    _dps_call(request: number): number;
    _free(block: number): void;
    stringToNewUTF8(text: string): number;
    UTF8ToString(text: number): string;
    GL: {
      registerContext(context: WebGL2RenderingContext, attributes: object): number;
      makeContextCurrent(handle: number): void;
    };
  }

  export default function start(options: { readFile: (path: string) => Uint8Array | undefined }): Promise<Engine>;
}

declare module "dps-editor" {
  export interface Module {
    _editor_call(request: number): number;
    _free(pointer: number): void;
    stringToNewUTF8(text: string): number;
    UTF8ToString(pointer: number): string;
  }

  export default function start(): Promise<Module>;
}

declare module "dps-three" {
  export interface Module {
    _dps_call(request: number): number;
    _dps_numbers(count: number): number;
    _free(block: number): void;
    stringToNewUTF8(text: string): number;
    UTF8ToString(text: number): string;
    HEAPU8: Uint8Array;
  }

  export default function start(options: { readFile: (path: string) => Uint8Array | undefined }): Promise<Module>;
}
