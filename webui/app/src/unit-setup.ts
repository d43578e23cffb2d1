import { vi } from "vitest";

// Node 20 has no navigator, and later ones have the machine's language.
vi.stubGlobal("navigator", { language: "en" });
