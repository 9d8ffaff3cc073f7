// Imported before any schema is made, or zod would write code for each with `new Function`. A strict content security
// policy reports that, and an executable of machine code would have to load its interpreter.
import { z } from "zod";

z.config({ jitless: true });
