// These libraries have no types of their own.
declare module "esm-seedrandom/esm/alea.mjs" {
  export default function alea(seed: string): () => number;
}

declare module "tiny-inflate" {
  export default function inflate<Target extends Uint8Array>(deflated: Uint8Array, target: Target): Target;
}
