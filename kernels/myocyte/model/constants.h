/* Physical constants, the cell's geometry, and the functions that the equations share. */

#define FARADAY 96485.0                  /* C/mol */
#define RT_OVER_F (8314 * 310 / FARADAY) /* mV */
#define CAPACITANCE 1.381e-10            /* F */

/* A cylinder of radius 10.25 um and length 100 um, with the published model's value of pi. */
#define VOL_CELL (3.1416 * 10.25 * 10.25 * 100 * 1e-15)
#define VOL_CYTOSOL (0.65 * VOL_CELL)
#define VOL_SUB (0.02 * VOL_CELL)
#define VOL_DYAD (0.000539 * VOL_CELL)
#define VOL_SR (0.035 * VOL_CELL)

#define K_OUT 5.4
#define NA_OUT 140.0
#define CA_OUT 1.8
#define MG_IN 1.0

/* The share of a kind of channel that faces the dyad or the subsarcolemmal space. */
#define SHARE(c) ((c) == DYAD ? 0.11 : 0.89)
#define L_TYPE_SHARE(c) ((c) == DYAD ? 0.9 : 0.1)

#define SQUARE(x) ((x) * (x))
#define CUBE(x) ((x) * (x) * (x))

/* Rises from 0 to 1 through `half`; a negative slope makes it fall. */
EQUATION real boltzmann(real V, constant half, constant slope)
{
    return 1 / (1 + exp(half / slope - V / slope));
}

/* x / (1 - exp(-x)). Its series stands in near the 0/0, which V passes in every beat. */
EQUATION real linoid(real x)
{
    const real series = 1 + x * (0.5 + x / 12), quotient = x / (1 - exp(-x));

    return x * x < 1e-4 ? series : quotient;
}

/* Michaelis-Menten saturation. With x^n and K^n it is Hill's. */
EQUATION real saturation(real x, constant K)
{
    return x / (x + K);
}

EQUATION real hill(real x, constant K, constant n)
{
    return saturation(pow(x / K, n), 1);
}

EQUATION real nernst(constant valence, real inside, constant outside)
{
    return -RT_OVER_F / valence * log(inside / outside);
}

/* The Goldman-Hodgkin-Katz current per unit of permeability. */
EQUATION real ghk(constant valence, real V, real inside, constant outside)
{
    const real u = valence / RT_OVER_F * V;

    return valence * FARADAY * linoid(-u) * (inside * exp(u) - outside);
}

/* The net rate at which a ligand binds to a site, by mass action. */
EQUATION real binding(constant k_on, real ligand, real vacant, constant k_off, real bound)
{
    return k_on * ligand * vacant - k_off * bound;
}
