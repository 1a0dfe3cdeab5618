// seedrandom's main entry asks for Node's crypto module, which a browser bundle must not. This generator stands alone.
declare module "seedrandom/lib/alea.js" {
  export default function alea(seed: string): () => number;
}
