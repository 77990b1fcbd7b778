// TypeScript cannot load the types of pages and of workers together, and this is all that is missing.
declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}
